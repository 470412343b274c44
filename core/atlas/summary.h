#pragma once

#include "core/atlas/measurement.h"
#include "core/decay/quantiles.h"

/// Figures computed from any set of measurements, so that they follow a filter.
namespace ga {

/// One model's measurements, averaged. The user's are kept apart from the published ones of the same model,
/// and only those of one protocol (sinks, range, length and anchor width) are averaged: the widest that has
/// both corpora.
struct ModelGammas {
    std::string name;
    AtlasModel model;
    Source source = Source::Published;
    std::vector<std::string> keys; ///< of the measurements that were averaged
    Grade grade = Grade::None;     ///< the worst of theirs
    double mean = noValue;
    double text = noValue;
    double random = noValue;
    bool alike = true;          ///< `text` and `random` are of one protocol
    std::optional<Range> range; ///< that they share, where it is known

    /// Δγ: what real text changes.
    double delta() const { return alike ? text - random : noValue; }
};

std::vector<ModelGammas> gammasByModel(std::span<const Measurement> measurements);

struct AtlasSummary {
    int measurements = 0;
    int text = 0;
    int random = 0;
    int goodFits = 0;
    int intervals = 0;
    int undecided = 0; ///< intervals that span γ = 1
    int models = 0;
    int modelsWithBoth = 0;
    int modelsInPhaseA = 0; ///< by their mean γ
    Quartiles gamma;        ///< over measurements
    Quartiles modelGamma;   ///< over the models' means
    Quartiles r2;
    int tokenIds = 0;
};

AtlasSummary summarise(std::span<const Measurement> measurements);

/// Those that headline figures are of, so that no figure mixes protocols: the published ones if there are
/// any, or else the measured ones, or else the user's.
std::vector<Measurement> headlineOf(std::span<const Measurement> measurements);
/// Their one count and their one median, for every view and its export.
std::string headlineSentence(std::span<const Measurement> measurements);
/// Their models and the user's, the farthest-looking first. `withMeasured` adds those that are measured and
/// not published.
std::vector<ModelGammas> rankingOf(std::span<const Measurement> measurements, bool withMeasured);
/// The atlas γ of evenly spread attention, which is an untrained model's.
double uniformAtlasGamma();
/// A model counts once, however many sources have it.
int countModels(std::span<const Measurement> measurements);
/// Whether published points on text stand beside others on text, so that `textsDiffer` needs saying.
bool mixesTexts(std::span<const Measurement> measurements);

/// Median relative errors |guess − γ| / γ on the Phase A text measurements whose row gives a θ.
struct PadeError {
    int count = 0;
    double pade = noValue;          ///< of γ_Padé at T = 2000
    double constant = noValue;      ///< of guessing `constantGuess` for every model
    double constantGuess = noValue; ///< the uniform baseline's γ
};

PadeError padeError(std::span<const Measurement> measurements);

/// Where a γ, measured or predicted, falls among some measurements.
struct Placement {
    int count = 0;
    double percentile = noValue;      ///< the share of them below it, 0 … 100; ties count half
    std::vector<Measurement> nearest; ///< by γ, nearest first: up to five, of different models
};

Placement placeAmong(double gamma, std::span<const Measurement> measurements);

/// The measurements whose curves cover `range`, refitted on it, with new intervals.
std::vector<Measurement> refittedOn(std::span<const Measurement> measurements, Range range);

} // namespace ga
