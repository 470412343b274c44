#pragma once

#include "core/profile/profile.h"

namespace ga {

class Model;
class ModelSource;
class Timing;

/// What is known of one key-value head. Each number is summed over the query heads that share it.
struct HeadEvidence {
    /// [length]: the mean attention of a query to keys at each distance or farther, the sink left out.
    std::vector<float> beyond;
    double sink = 0;    ///< its mean attention to the first token
    double passage = 0; ///< its attention, in a repeat, to the far copy of its token and to the next
};

/// A first sentence, whose end is a sink in some models, mostly lies within so many tokens.
constexpr int openingTokens = 32;

/// All that a plan is chosen from. With it, a plan for any budget takes milliseconds.
struct Evidence {
    ModelFacts model;
    int length = 0;
    std::vector<std::vector<HeadEvidence>> heads; ///< by the model's layer, and key-value head
    /// Recall lasts if the heads that hold this share of all `passage` keep their whole context. It is 0 if
    /// recall was not tested, or if there was none.
    double neededShare = 0;
    int predictedWindow = 0; ///< that of D_f; 0 if there is none
    std::vector<std::string> notes;
    double openingSinks = 0; ///< the share of all attention that is on further sinks in the opening
};

/// Of a model that has not been run. It tells only what plans would cost.
Evidence blankEvidence(const ModelFacts& model, int length);
/// What a profile tells: nothing of recall.
Evidence evidenceOf(const Profile& profile);

struct RecallSearch {
    double goal = 0; ///< the share of full attention's recall to keep
    bool byLayer = false;
    int sink = 1;
    int sequences = 0; ///< of a profile: the search may take about twice as long as that does
};

/// Plants passages in some of `text`, ranks the heads by their attention to them, and finds by bisection how
/// few must see that far for recall to last.
void addRecall(Evidence& evidence, const RecallSearch& search, const Input& text, Model& model,
               ModelSource& source, const Job& job);
double recallSeconds(const Timing& timing, InputShape shape);

} // namespace ga
