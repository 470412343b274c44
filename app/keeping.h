#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "core/io/audience.h"

namespace ga::app {

/// --out, --add and --keep-tokens.
struct Keeping {
    std::string out;
    bool add = false;
    Audience audience = Audience::Anyone;
};

/// A finished result, and how it is saved.
struct Keepable {
    std::string title;
    std::string_view extension;
    std::function<void(const std::filesystem::path&, Audience)> save;
    std::function<std::filesystem::path()> addToLibrary;
};

/// Saves the result, then has `report` print it. If it could be saved nowhere that was asked for, it is
/// written somewhere else. Either way a failure to save is thrown only after the report, and says where the
/// result is.
void keepAndReport(const Keeping& keeping, const Keepable& result, const std::function<void()>& report);

} // namespace ga::app
