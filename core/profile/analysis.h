#pragma once

#include "core/base/job.h"
#include "core/decay/decay.h"
#include "core/decay/prediction.h"
#include "core/decay/quantiles.h"
#include "core/profile/profile.h"

#include <array>
#include <memory>

namespace ga {

/// How the pairs curves are fitted. The anchored ones always keep the atlas's protocol.
struct FitOptions {
    std::optional<Range> range; ///< absent: the profile's own choice, or else defaultFitRange()
    Sampling sampling = Sampling::Binned;

    bool operator==(const FitOptions&) const = default;
};

/// 8 … n/2, inside the widest window.
Range defaultFitRange(const Profile& profile);
/// The distances that a fit can use. A range is cut to them.
Range widestFitRange(const Profile& profile);
/// The range that a fit with these options has.
Range fitRangeOf(const Profile& profile, const FitOptions& options = {});

struct HeadResult {
    int layer = 0;
    int head = 0;
    PowerLaw pairs;
    Interval ci;
    PowerLaw anchored;
    Interval anchoredCi;
    double sinkMass = noValue;
    double tailMass = noValue;
    double meanDistance = noValue;
    double span90 = noValue;
    double peakDistance = noValue;
    double entropy = noValue;
    double learnedSinkMass = noValue;
    /// An encoder's: the part of `sinkMass` on the last token, A(1) to each side, and each side's pairs fit.
    double lastTokenMass = noValue;
    double previousToken = noValue;
    double nextToken = noValue;
    PowerLaw left = {};
    PowerLaw right = {};
    double furtherSinkMass = noValue; ///< the part of `sinkMass` on the sinks that the run found
    std::array<double, 3> roleScores{noValue, noValue, noValue}; ///< previous, duplicate and induction

    /// Under 1% of the head's weight lies in the fit range, so its γ describes almost none of what it does.
    bool thinTail() const { return tailMass < 0.01; }
};

/// The layers with a window or without, or an encoder's keys before the query or after it.
enum class Part { Windowed, Full, Left, Right };
/// "windowed", "full", "left" or "right".
std::string_view keyOf(Part part);
/// Such as "windowed layers" or "to the left".
std::string_view nameOf(Part part);

/// The mean curve of a part of a model.
struct PartResult {
    Part part = Part::Windowed;
    int heads = 0;
    Decay pairs;
    std::optional<Decay> anchored;
};

/// The conclusions from one profile on one fit range.
struct Analysis {
    int layers = 0;        ///< of the model; `heads` has fewer while a run is under way
    int headsPerLayer = 0; ///< in the layer that has the most
    Decay pairs;
    std::optional<Decay> anchored;  ///< absent for an encoder and for very short input
    Prediction prediction;          ///< from the anchored γ, at the largest anchored distance
    std::vector<HeadResult> heads;  ///< of the attention layers, in order
    Quartiles headGammas;           ///< of the pairs γ of the heads whose R² ≥ 0.85
    std::vector<int> headsByLayer;  ///< as headsByLayer() gives it: empty if all layers are alike
    std::vector<Mixer> mixers = {}; ///< by layer; empty likewise
    /// The two kinds of layer if the model has both, and then an encoder's two sides.
    std::vector<PartResult> parts = {};

    /// By the model's own number for the layer. Null if there is no such head, or if it is not measured yet.
    const HeadResult* head(int layer, int head) const;
    /// Figures and tables know a head by its cell in the layer × head grid.
    int cellOf(const HeadResult& head) const { return head.layer * headsPerLayer + head.head; }
    const HeadResult* headInCell(int cell) const { return head(cell / headsPerLayer, cell % headsPerLayer); }
};

/// Refits one profile, whole or partial. Making one reads every curve once; keep it while the range changes.
/// Copies are cheap, and all of it is safe on several threads at once.
class Analyzer {
public:
    explicit Analyzer(std::shared_ptr<const Profile> profile);

    const Profile& profile() const { return *m_profile; }

    /// Everything but the intervals: quick enough to call on every step of a drag.
    Analysis fit(const FitOptions& options = {}) const;
    /// The same with all intervals. It can take a second for a large model, so it belongs on a worker thread.
    Analysis fitWithIntervals(const FitOptions& options = {}, const Job& job = {}) const;
    /// One head's curve with its intervals. It is empty if the head has no curve of that kind yet.
    Decay headDecay(int layer, int head, CurveKind kind, const FitOptions& options = {}) const;
    /// One side of an encoder's head, likewise. Any other part gives its whole pairs curve.
    Decay headDecay(int layer, int head, Part side, const FitOptions& options = {}) const;

private:
    struct Sums;

    /// It cannot fit any finer than `finest`.
    Analyzer(std::shared_ptr<const Profile> profile, Sampling finest);
    friend Analysis analyseBriefly(const Profile& profile, std::optional<Range> range);

    std::shared_ptr<const Profile> m_profile;
    std::shared_ptr<const Sums> m_sums;
};

/// A profile's whole analysis, intervals included, in one call.
Analysis analyse(const Profile& profile, const FitOptions& options = {}, const Job& job = {});

/// The same in bins, with the model's intervals over sequences and none for its heads. It is many times
/// quicker.
Analysis analyseBriefly(const Profile& profile, std::optional<Range> range = {});

/// The model's anchored curve with both intervals. It needs only the profile's anchored values.
std::optional<Decay> modelAnchoredDecay(const Profile& profile);

} // namespace ga
