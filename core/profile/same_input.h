#pragma once

#include "core/profile/profile.h"
#include "core/source/model_source.h"

/// Has a model read what another one read.
namespace ga {

/// What makes a saved profile's input again. Its text is that of `asked`, or else the one that the user's
/// cache knows of. Nothing if neither has it.
std::optional<InputRequest> requestOf(const Profile& saved, const InputRequest& asked);

struct Reading {
    Input input;
    bool shared = false; ///< the ids were taken over
    std::vector<std::string> notes = {};
};

/// The ids of `first`, if they are known to mean the same to this model. Otherwise it reads the input of
/// `request` with its own tokenizer, and without one this fails.
Reading readLike(const Profile& first, const std::optional<InputRequest>& request, ModelSource& source,
                 const Job& job);

} // namespace ga
