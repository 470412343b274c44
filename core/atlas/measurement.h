#pragma once

#include "core/decay/decay.h"
#include "core/model/facts.h"

namespace ga {

struct Profile;

enum class Corpus { Text, Random };
enum class Source { Published, Mine };
enum class AttentionKind { Mha, Gqa, Mqa };

std::string_view nameOf(Corpus corpus);           ///< "text" or "random"
std::string_view nameOf(Source source);           ///< "published" or "mine"
std::string_view nameOf(AttentionKind kind);      ///< "MHA", "GQA" or "MQA"
std::string_view nameOf(PositionScheme position); ///< "rotary", "ALiBi" or "learned"

/// A model as the atlas describes it. An imported one may have little more than its id: the rest is then
/// empty, 0 or missing.
struct AtlasModel {
    std::string id; ///< such as "EleutherAI/pythia-70m"
    std::string type;
    std::string family;
    double parameters = noValue;
    int layers = 0;
    int heads = 0;
    int kvHeads = 0;
    int headSize = 0;
    bool moe = false;
    std::optional<PositionScheme> position;
    double theta = noValue; ///< the config's, which is the one to plot
    double rotaryFraction = noValue;
    int contextLimit = 0;
    int slidingWindow = 0;
    std::string revision; ///< of a user's profile, if one was asked for

    std::optional<AttentionKind> attention() const;
};

/// An id without its owner.
std::string shortName(std::string_view id);

/// One point of the atlas: a model's anchored γ on one corpus.
struct Measurement {
    std::string key;  ///< unique, and the same after a restart or a rename: what a selection holds
    std::string name; ///< for labels: the id without its owner, or the user's name for it
    AtlasModel model;
    Corpus corpus = Corpus::Text;
    Source source = Source::Published;
    double gamma = noValue; ///< never missing in an atlas
    double r2 = noValue;
    double deltaR2 = noValue;
    Interval ciFit;                 ///< the kind that is published, and drawn in the atlas
    Interval ci;                    ///< from resampling sequences; only a profile has it
    double reportedTheta = noValue; ///< what the published or imported row gives for θ
    std::optional<Range> range;     ///< unknown where there is no curve
    Curve curve;                    ///< empty where none is published
    int anchorWidth = 1;
    std::vector<int> windows;   ///< per layer, for the uniform baseline; empty for none
    std::filesystem::path file; ///< the user's profile or import

    Grade grade() const { return gradeOf(r2); }
    /// Undecided if either interval spans 1.
    Phase phase() const;
    /// Fitted on less than the atlas's 30 … 2000, and to be marked so.
    bool shortRange() const
    {
        return range && (range->low > atlasRange.low || range->high < atlasRange.high);
    }
};

/// The same model from the same source, at the same revision and θ.
bool sameModel(const Measurement& one, const Measurement& other);

/// The curve with its fit, baseline and intervals; absent if there is no curve.
std::optional<Decay> decayOf(const Measurement& measurement);

/// A profile as a point of the atlas; absent if it has no anchored γ. Token ids count as text.
std::optional<Measurement> measurementOf(const Profile& profile, const std::filesystem::path& file);

} // namespace ga
