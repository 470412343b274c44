#pragma once

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/experiments/common/setting.h"
#include "core/profile/pipeline.h"

#include <set>

namespace ga::python {

/// A call's keyword arguments, which come as JSON. Each has the name of its flag, with "_" for "-".
class Arguments {
public:
    Arguments(const std::string& function, std::string_view text);

    /// Absent if it was not given, or is None.
    JsonView take(const std::string& name);
    /// Sets all that `settings` point to.
    void fill(const Settings& settings);
    /// Fails on one that nothing has asked for.
    void checkAllTaken() const;

    void fillMethod(ProfileRequest& request);
    std::optional<Range> range(const std::string& name);
    /// Above 0; `fallback` if it is absent.
    double positive(const std::string& name, double fallback);

private:
    void fillInput(InputRequest& input);
    void fillEngine(EngineOptions& engine);

    std::string m_function;
    json::value m_values;
    std::set<std::string> m_known;
};

std::string argumentOf(const std::string& flag);

/// The cause, and what to do about it in terms of arguments.
std::string messageOf(const Error& error);

} // namespace ga::python
