#pragma once

#include "core/base/job.h"
#include "core/checkpoint/checkpoint.h"

/// docs/method.md has the details, which stored results rely on: they must never change.
namespace ga {

/// A hash of the config, and of every tensor's name, type, shape and values. Paths, shards and the order of
/// keys do not enter it. That of a large model is remembered until one of its files changes.
std::string fingerprintOf(const json::value& config, const Checkpoint& tensors, const Job& job = {});
/// Versions up to 1.2 took only evenly spaced runs of a large model's values. This finds what they stored.
std::string sampledFingerprintOf(const json::value& config, const Checkpoint& tensors, const Job& job = {});

/// As they are stored.
double bytesOf(const Checkpoint& tensors);
/// Over 2 GB, where those two differ.
bool isLarge(const Checkpoint& tensors);

/// Takes what the fingerprints need of a streamed model as it goes by, so that none of it is fetched twice.
/// Returns the memory that this takes.
double followStream(const Checkpoint& tensors, Holds& holds);
/// Fetches what has not gone by, and fails unless every file matches its checksum.
void finishStream(const Checkpoint& tensors, Holds& holds, const Job& job);

} // namespace ga
