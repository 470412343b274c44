#pragma once

#include "core/base/job.h"
#include "core/checkpoint/checkpoint.h"
#include "core/compare/diff.h"
#include "core/compare/recording.h"

/// How much of each head's attention went elsewhere, from one model to another on the same tokens.
namespace ga {

class Model;

/// Sets each head's `moved`, and explains the few that moved most.
std::vector<MovedHead> addMovement(Diff& diff, Recording& a, Recording& b, const Input& input,
                                   const Job& job);

/// A + s · (B − A), where s is 1 or −1 at random for each weight. Fails if most weights cannot be paired.
Checkpoint randomlyChanged(const Checkpoint& a, const Checkpoint& b, std::uint64_t seed);

/// Raises each head's `control` to how far it moves from `a` in `changed`, if that is more.
void addControl(Diff& diff, Recording& a, Model& changed, const Input& input, const Job& job);

} // namespace ga
