#pragma once

#include "core/experiments/common/provenance.h"
#include "core/experiments/common/runtimes.h"
#include "core/profile/field.h"
#include "core/profile/pipeline.h"

#include <array>

/// How much context a model really uses: look-up, copying and loss, from short prompts to long ones.
namespace ga {

struct ContextRequest {
    /// Its input is the haystack. A length stands for `maxLength`, and a number of sequences fixes how many
    /// haystacks each length gets.
    ProfileRequest profile;
    int maxLength = 0; ///< 0 is the training length, times the largest factor of `rope`
    std::string rope;  ///< such as "linear:2,yarn:4"
    double minutes = 30;
    bool useTemplate = true;
};

/// Fails on anything but a list of KIND:FACTOR.
std::vector<Stretch> parseStretches(const std::string& text);
/// "yarn:4".
std::string keyOf(const Stretch& stretch);
/// "YaRN × 4", or "unscaled".
std::string nameOf(const Stretch& stretch);

struct RecallRate {
    double rate = 0;
    Interval ci;
    std::array<double, 4> byDepth{}; ///< by quarter of the text, from its start
};

struct AtLength {
    int length = 0;
    int haystacks = 0;
    RecallRate lookup, copy;
    /// On the last of the text, in nats: the loss at the length before, plus the mean change on the same
    /// tokens.
    double loss = 0;
    Interval lossCi; ///< of that change, around `loss`
};

enum class Skill { Lookup, Copy, Loss };

/// How far a skill holds. A length is 0 for none.
struct HeldLength {
    int length = 0;   ///< it and all shorter ones keep the share
    int sure = 0;     ///< the same by the intervals' worse ends
    int possible = 0; ///< and by their better ends
};

struct ContextCurve {
    Stretch stretch;
    std::vector<AtLength> lengths; ///< rising; at least one
};

struct RetrievingHead {
    static constexpr double threshold = 0.1;

    int layer = 0;
    int head = 0;
    double score = 0; ///< its mean weight on the token that is to be recalled next
};

struct ContextResult {
    static constexpr double keptShare = 0.85;
    /// Below this on short prompts, the model cannot do a task. It is twice what guessing among the facts
    /// gets.
    static constexpr double leastRate = 0.25;

    Provenance provenance;
    int trainedLength = 0;            ///< 0 if the config does not say
    bool finished = true;             ///< false if the time ran out
    std::vector<ContextCurve> curves; ///< the unscaled model's, and then one for each stretch
    int layers = 0;
    std::vector<RetrievingHead> heads; ///< of the attention layers, in order
    RunLines lines;

    /// What every length and every stretch is held against.
    const AtLength& baseline() const { return curves[0].lengths[0]; }
    bool canDo(Skill skill) const;
    HeldLength held(const ContextCurve& curve, Skill skill) const;
    /// The longer of look-up's and copying's lengths.
    int useful(const ContextCurve& curve) const;
    /// The first of the curves with the longest useful length.
    const ContextCurve& best() const;
    /// The strongest first.
    std::vector<RetrievingHead> retrievers() const;
};

double contextSeconds(const ContextRequest& request, const Job& job);
ContextResult runContext(const ContextRequest& request, const Job& job = {});

Field retrievalField(const ContextResult& result);

} // namespace ga
