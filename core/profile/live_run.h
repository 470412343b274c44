#pragma once

#include "core/profile/collector.h"
#include "core/profile/role_scorer.h"

#include <memory>

namespace ga {

/// What can be told of a model that another program runs, before its attention is seen.
struct LiveModel {
    std::string name;
    std::string fingerprint;
    std::string type;
    std::string config; ///< of `transformers`, as JSON text; may be empty
    std::string precision;
    std::int64_t parameters = 0;
    int vocabulary = 0; ///< 0 if unknown
    std::vector<std::int32_t> specialIds;
    std::shared_ptr<const Tokenizer> tokenizer; ///< may be null
};

/// A profile whose forward pass is another program's. That shows it each layer's queries and keys, a sequence
/// at a time and in order, and then those of repeats().
class LiveRun {
public:
    LiveRun(LiveModel model, std::vector<std::int32_t> ids, int length, Sinks sinks);

    /// `place` counts the layers that have attention. `task` needs values only if it has an output.
    void attend(int sequence, int place, AttentionTask task);
    /// Fails unless the sequence met as many layers as the first.
    void endSequence(int sequence, int places);
    /// The short sequences for the roles, which are numbered on from the input's. None for an encoder.
    Input repeats();

    Profile finish(std::optional<LossCheck> loss);

private:
    void settleFacts();
    void collect(int sequence, int place, const AttentionSums& sums);

    LiveModel m_model;
    Profile m_outline, m_profile;
    std::vector<LayerFacts> m_seen;         ///< by place
    std::vector<AttentionSums> m_firstSums; ///< they wait until all the layers are known
    std::vector<AttentionLayer> m_layers;
    std::vector<Tap> m_taps; ///< of the input's sequences
    std::optional<Collector> m_collector;
    std::optional<RoleScorer> m_roles;
};

} // namespace ga
