#pragma once

#include "core/compare/shift.h"
#include "core/compare/trainer_log.h"
#include "core/experiments/common/head_list.h"
#include "core/experiments/common/provenance.h"
#include "core/io/audience.h"
#include "core/profile/pipeline.h"

/// γ through the checkpoints of a training run.
namespace ga {

struct SeriesRequest {
    ProfileRequest profile;         ///< for every checkpoint; its own model has no name
    std::vector<std::string> names; ///< a folder, a model, or several profiles or models
    std::string revisions;          ///< of that model, separated by commas
    std::string heads;              ///< whose paths to show; empty for those that move most
    std::filesystem::path profiles; ///< a folder in which to keep each checkpoint's profile
    std::filesystem::path table;
    Audience audience = Audience::Anyone; ///< of those profiles
};

struct HeadAtStep {
    double gamma = noValue; ///< of the pairs curve
    double r2 = noValue;
    bool thinTail = false;
    double induction = noValue; ///< its score, if the profile has one
};

struct SeriesPoint {
    std::int64_t step = 0;
    std::string name;
    std::string fingerprint;
    Decay pairs; ///< without its curve, as is the next
    std::optional<Decay> anchored;
    double loss = noValue; ///< the last that the trainer logged up to this step
    std::vector<HeadAtStep> heads;
    /// γ, and the atlas γ, without each sequence in turn. They may be absent.
    std::vector<double> refits = {}, anchoredRefits = {};
};

/// A head that is an induction head at some step.
struct Onset {
    std::size_t head = 0;  ///< among the result's heads
    std::size_t point = 0; ///< the first at which it is one
    double peak = 0;       ///< its highest score
};

struct SeriesResult {
    Provenance provenance; ///< of the last checkpoint
    std::string name;
    bool stepsKnown = true; ///< otherwise the points are numbered from 0
    int layers = 0;
    std::vector<HeadId> heads; ///< in order; every point has one entry for each
    std::vector<HeadId> picked;
    std::vector<SeriesPoint> points; ///< in order of step
    TrainerLog log;

    bool paired = false; ///< all points are of the same tokens

    /// From the first point to this one. It has an interval only if the two are paired.
    Shift changeAt(const SeriesPoint& point, CurveKind kind) const;
    bool hasInduction() const;
    /// The earliest first.
    std::vector<Onset> onsets() const;
    /// The picked heads, or else the few whose γ moves most. They are places in `heads`.
    std::vector<std::size_t> headsToFollow() const;
};

/// Fails if the text names none.
std::vector<std::string> parseRevisions(const std::string& text);

/// As if no checkpoint had been measured before.
double seriesSeconds(const SeriesRequest& request, const Job& job);
/// Each checkpoint's result is kept in the user's cache as soon as it is measured, so a run that was stopped
/// goes on where it was. One that cannot be read is left out, with a note.
SeriesResult runSeries(const SeriesRequest& request, const Job& job = {});

} // namespace ga
