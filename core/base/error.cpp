#include "core/base/error.h"

namespace ga {
namespace {

std::string remedySentence(const Remedy& remedy)
{
    constexpr std::string_view names[] = {"base",      "tokenizer",  "textField", "perDocument",
                                          "bos",       "revisions",  "files",     "files",
                                          "plainChat", "useTemplate"};
    const std::string_view name = names[static_cast<int>(remedy.setting)];
    return remedy.wanted.empty() ? formatted("Leave the setting “{}” out.", name)
                                 : formatted("Give {} as the setting “{}”.", remedy.wanted, name);
}

} // namespace

struct Error::Parts {
    std::string cause;
    std::optional<Remedy> remedy;
};

Error::Error(const std::string& cause, const std::optional<Remedy>& remedy)
    : std::runtime_error(remedy ? cause + ' ' + remedySentence(*remedy) : cause),
      m_parts(std::make_shared<const Parts>(Parts{cause, remedy}))
{
}

Error asError(const std::exception& failure)
{
    if (const auto* error = dynamic_cast<const Error*>(&failure))
        return *error;
    return Error(dynamic_cast<const std::bad_alloc*>(&failure)
                     ? "there is not enough memory. Close other programs, or use shorter input."
                     : failure.what());
}

std::string Error::cause() const
{
    return m_parts ? m_parts->cause : what();
}

std::optional<Remedy> Error::remedy() const
{
    return m_parts ? m_parts->remedy : std::nullopt;
}

} // namespace ga
