#pragma once

#include "core/decay/decay.h"
#include "core/model/facts.h"
#include "core/source/identity.h"

namespace ga {

struct Profile;

/// Token ids may be text, random or neither, so they are set against nothing else.
enum class Corpus { Text, Random, TokenIds };
/// `Measured` come with the program, and were made under its open protocol.
enum class Source { Published, Mine, Measured };
enum class AttentionKind { Mha, Gqa, Mqa };

std::string_view nameOf(Corpus corpus);           ///< "text", "random" or "token-ids"
std::string_view nameOf(Source source);           ///< "published", "mine" or "measured"
std::string_view nameOf(AttentionKind kind);      ///< "MHA", "GQA" or "MQA"
std::string_view nameOf(PositionScheme position); ///< "rotary", "ALiBi", "learned" and so on

/// Absent if no source has this name.
std::optional<Source> sourceNamed(std::string_view name);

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
    std::string revision;   ///< of a user's profile, if one was asked for
    ModelIdentity identity; ///< of a user's profile, without the config

    std::optional<AttentionKind> attention() const;
};

/// One point of the atlas: a model's atlas γ on one corpus.
struct Measurement {
    std::string key;  ///< unique, and the same after a restart or a rename: what a selection holds
    std::string name; ///< for labels: the id without its owner, or the user's name for it
    AtlasModel model;
    Corpus corpus = Corpus::Text;
    Source source = Source::Published;
    double gamma = noValue; ///< never missing in an atlas
    double r2 = noValue;
    double deltaR2 = noValue;
    Interval ciFit;                 ///< over the fitted points, the kind that is published
    Interval ci;                    ///< over sequences; only a profile has it
    double reportedTheta = noValue; ///< what the published or imported row gives for θ
    std::optional<Range> range;     ///< unknown where there is no curve
    Curve curve;                    ///< empty where none is published
    int anchorWidth = 1;
    std::vector<int> windows;   ///< per layer, for the uniform baseline; empty for none
    std::filesystem::path file; ///< the user's profile or import
    int length = 0;             ///< of a profile's sequences
    std::string caveat;         ///< a sentence, if the input was unfit to stand for text
    std::string protocol = {};  ///< as RunFacts has it
    bool firstSinkOnly = false; ///< of a profile that keeps no further sinks apart
    bool graded = true;         ///< as Decay has it

    Grade grade() const { return graded ? gradeOf(r2) : Grade::None; }
    ShownInterval interval() const { return shownInterval(ci, ciFit); }
    /// Undecided if that interval spans 1.
    Phase phase() const;
    /// Fitted on less than the atlas's 30 … 2000, and to be marked so.
    bool shortRange() const
    {
        return range && (range->low > atlasRange.low || range->high < atlasRange.high);
    }
};

/// The same weights from the same source, at the same θ. Where the weights are not known, the id stands in.
bool sameModel(const Measurement& one, const Measurement& other);

/// One model, whoever measured it: a user's "openai-community/gpt2" is the published "gpt2".
bool sameModelAnywhere(const AtlasModel& one, const AtlasModel& other);

/// What the intervals that are shown are over, such as "over the fitted points".
std::string_view intervalsOf(std::span<const Measurement> measurements);

/// The curve with its fit, baseline and intervals; absent if there is no curve.
std::optional<Decay> decayOf(const Measurement& measurement);

/// A profile as a point of the atlas; absent if it has no anchored γ.
std::optional<Measurement> measurementOf(const Profile& profile, const std::filesystem::path& file);

} // namespace ga
