#pragma once

#include "core/base/format.h"

#include <memory>
#include <optional>
#include <stdexcept>

namespace ga {

/// What the user can change about a failure. Each front end words it, with its own name for the setting.
struct Remedy {
    enum class Setting {
        Base,
        Tokenizer,
        TextField,
        PerDocument,
        Bos,
        Revisions,
        Text,
        TokenIds,
        PlainChat,
        Template
    };

    Setting setting;
    std::string wanted; ///< what to give it, such as "the original model"; empty if it should be left out
};

/// A failure to show to the user: one line that names the file, the cause and what to do.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    /// what() has both, and names the setting as the library's requests do.
    Error(const std::string& cause, const std::optional<Remedy>& remedy);

    /// what(), without the remedy.
    std::string cause() const;
    std::optional<Remedy> remedy() const;

private:
    struct Parts;
    std::shared_ptr<const Parts> m_parts; ///< shared, as copying an exception must not throw
};

/// Any exception as one to show.
Error asError(const std::exception& failure);

/// Thrown when the user stops a job. It is not a failure.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "cancelled"; }
};

template <typename... Args>
[[noreturn]] void fail(std::format_string<const Args&...> pattern, const Args&... arguments)
{
    throw Error(formatted(pattern, arguments...));
}

template <typename... Args>
[[noreturn]] void fail(const Remedy& remedy, std::format_string<const Args&...> pattern,
                       const Args&... arguments)
{
    throw Error(formatted(pattern, arguments...), remedy);
}

} // namespace ga
