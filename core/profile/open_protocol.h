#pragma once

#include "core/profile/pipeline.h"

/// What Preset::Atlas promises, and the smaller presets take a part of. docs/method.md defines it.
namespace ga {

/// Any change to the documents, or to what the preset fixes, takes a new number.
constexpr std::string_view openProtocol = "atlas-2";

/// Whether the request sets nothing that the protocol fixes, and has its preset or a smaller one.
bool followsOpenProtocol(const ProfileRequest& request);
/// Fails if the request has the preset, and also sets something that the preset fixes.
void checkOpenProtocol(const ProfileRequest& request);

} // namespace ga
