#pragma once

#include "core/compare/diff.h"
#include "core/experiments/common/provenance.h"
#include "core/profile/pipeline.h"

/// What changed from A to B, each a profile or a model.
namespace ga {

struct DiffRequest {
    ProfileRequest profile;         ///< for those of the two that are models; its own model has no name
    std::vector<std::string> names; ///< A and B
    std::filesystem::path table;
    int top = 0;          ///< how many heads that has; 0 for the usual
    bool rerun = false;   ///< runs the models of saved profiles again, to measure what moved
    bool control = false; ///< implies that
};

struct DiffSide {
    std::string name; ///< told apart from the other's
    std::string fingerprint;
    std::string input;
};

struct DiffResult {
    Provenance provenance; ///< of B
    DiffSide a;
    DiffSide b;
    Diff diff;                             ///< its notes are the provenance's
    std::vector<MovedHead> explained = {}; ///< the few that moved most, in that order
    Excerpts excerpts = {};
    bool privateText = false; ///< then no file for others has the excerpts
};

double diffSeconds(const DiffRequest& request, const Job& job);
DiffResult runDiff(const DiffRequest& request, const Job& job = {});

} // namespace ga
