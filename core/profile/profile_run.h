#pragma once

#include "core/model/architecture.h"
#include "core/model/pass.h"
#include "core/profile/pipeline.h"
#include "core/source/model_source.h"

namespace ga {

class Model;

struct ProfileWithNextTokens {
    Profile profile;
    NextTokens nextTokens;
};

/// Which logits are wanted of a sequence.
using LogitChooser = std::function<std::vector<LogitRequest>(std::span<const std::int32_t> ids)>;

/// A request whose model is resolved. Its plan, its input and all its measurements are of that one model, on
/// the same tokens. The functions of pipeline.h are this, used once.
class ProfileRun {
public:
    /// Whatever can be refused from the config is, before any weights are fetched.
    ProfileRun(ModelSource& source, ProfileRequest request, const Job& job);

    const ModelFacts& facts() const { return m_architecture.facts; }
    /// A text may turn out too short for it.
    InputShape shape() const { return m_shape; }
    ProfilePlan plan() const;
    /// Fails if the input is text and the model has no tokenizer. A plan alone needs none.
    void checkTokenizer(const Job& job);

    /// `thetaScale` stands in for the request's. `logitsFor` and the callbacks may be empty.
    ProfileWithNextTokens measure(double thetaScale, const LogitChooser& logitsFor, const Job& job,
                                  const LayerCallback& onLayer = {}, const RoundCallback& onRound = {});
    /// The profile that the request asks for.
    Profile profile(const Job& job, const LayerCallback& onLayer = {}, const RoundCallback& onRound = {});

    /// Makes the sequences, when it is first called.
    const Input& input(const Job& job);
    const std::vector<std::string>& inputNotes() const { return m_inputNotes; }
    /// From now on, measures these instead.
    void useInput(Input input) { m_input = std::move(input); }
    /// From now on, a measure() that asks for no logits gives those of lossRequests(), if the model can
    /// predict.
    void takeLossOfEach() { m_lossOfEach = true; }
    /// From now on, shows it what the scores are made from.
    void watchScores(decltype(Pass::onScores) onScores) { m_onScores = std::move(onScores); }

private:
    /// None for an encoder.
    Input repeats(const Job& job);
    /// All of a profile that is known before the pass.
    Profile outlineFor(const Model& model, double thetaScale, const Job& job);
    /// The same for its first sequences.
    Profile outlineOfPart(const Profile& whole, int sequences) const;
    std::vector<int> rounds(int done, int total, bool wanted) const;

    ModelSource& m_source;
    ProfileRequest m_request;
    Architecture m_architecture;
    InputShape m_shape;
    std::optional<Input> m_input;
    std::vector<std::string> m_inputNotes;
    decltype(Pass::onScores) m_onScores;
    bool m_lossOfEach = false;
};

} // namespace ga
