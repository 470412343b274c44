#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace ga {

/// The environment, read as Python's huggingface_hub reads it.
struct HubSettings {
    std::filesystem::path cache;
    std::string endpoint; ///< with no slash at the end
    bool offline = false;
    /// How long the server may be silent when asked about a file, and when sending one.
    std::chrono::milliseconds lookupTimeout{};
    std::chrono::milliseconds downloadTimeout{};
};

HubSettings hubSettings();

/// From HF_TOKEN or the token file; empty if there is none, or if it is not to be sent.
std::string hubToken();

/// Puts the home folder in place of a leading "~".
std::filesystem::path expandHome(const std::string& path);

} // namespace ga
