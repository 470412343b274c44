#pragma once

#include "core/hub/fetch.h"

namespace ga {

/// What a user's name for a model refers to: a path, or one commit on the Hub. It is settled when this is
/// made.
class ModelPlace {
public:
    /// Fetches the config alone. `need` is the most that the caller is going to ask for.
    ModelPlace(const ModelReference& reference, Need need, const Job& job);

    /// Where the files are, after downloading those that are needed and missing.
    ModelLocation locate(Need need, const Job& job) const;

private:
    std::string m_revision; ///< empty for a path
    Pin m_pin;              ///< its location is the config's
};

/// What finds the model again: its id, or an absolute path.
std::string addressOf(const ModelReference& reference);

} // namespace ga
