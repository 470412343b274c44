#pragma once

#include "core/model/facts.h"
#include "core/model/rotary.h"

#include <optional>
#include <string>
#include <vector>

/// A model described as data, which is all that the forward pass knows of it. Names are those of the stored
/// tensors, without ".weight" or ".bias", and relative to their layer or else to the base model.
namespace ga {

enum class Activation { None, Relu, Gelu, GeluTanh, Silu };

/// A linear map. Its outputs may be only some of a fused tensor's: `run` of every `period`, from `first` on.
struct Projection {
    std::string name;
    int inputs = 0;
    int outputs = 0;
    bool bias = false;
    int storedOutputs = 0;
    int first = 0;
    int run = 0;
    int period = 0;

    Projection() = default;
    Projection(std::string name, int inputs, int outputs, bool bias);

    /// The outputs `from` … `from + count − 1` of each of `groups` equal groups.
    Projection part(int from, int count, int groups = 1) const;
    std::int64_t weights() const { return std::int64_t{inputs} * outputs; }
};

/// down(act(up(x))), or with a gate down(act(gate(x)) · up(x)).
struct Mlp {
    std::optional<Projection> gate;
    Projection up;
    Projection down;

    std::int64_t weights() const { return (gate ? 3 : 2) * up.weights(); }
};

/// Each token goes to the `perToken` experts that its router's softmax favours.
struct Experts {
    int count = 0;
    int perToken = 0;
    bool normalise = false; ///< the chosen experts' weights are made to sum to 1
};

struct Layer {
    Projection query, key, value, output;
    Mlp mlp; ///< with experts, the shape of each
    std::optional<Experts> experts;
    /// A norm with no name is absent.
    std::string attentionNorm, mlpNorm, attentionOutputNorm, mlpOutputNorm, queryNorm, keyNorm;

    double scoreScale = 0;
    int window = 0;
    int rotary = -1; ///< which of the architecture's `rotaries`; −1 for none
};

enum class Residual {
    PreNorm,  ///< x += f(norm(x))
    PostNorm, ///< x = norm(x + f(x))
    Normed,   ///< x = norm(x), then x += f(x)
    Parallel, ///< x += attention(norm(x)) + mlp(norm′(x)); with no MLP norm, the two share one
};

struct NormKind {
    bool centred = true; ///< LayerNorm, with a bias; otherwise RMSNorm
    bool learned = true;
    bool plusOne = false; ///< multiplies by 1 + weight
    double epsilon = 0;
};

enum class Alibi {
    None,
    AfterScaling,
    RoundedBeforeScaling, ///< Falcon's: slope × key position in bf16, scaled with the scores
};

struct Embedding {
    std::string tokens;
    double scale = 1;
    std::optional<Projection> widen; ///< from a narrower table to the hidden size
    std::string positions;
    int positionRows = 0;
    int firstPosition = 0;
    std::optional<int> padding; ///< this token takes the row of its own id, and is not counted
    std::string tokenTypes;
    int tokenTypeRows = 0;
    std::string norm;
};

struct LanguageHead {
    std::string norm;
    std::optional<Projection> narrow;
    bool tied = false;
    bool bias = false;
    double cap = 0; ///< logits become cap · tanh(logit / cap); 0 for none
};

struct Architecture {
    ModelFacts facts;
    Embedding embedding;
    std::string layerPrefix; ///< followed by a layer's number and a dot
    std::vector<Layer> layers;
    LanguageHead head;

    Residual residual = Residual::PreNorm;
    NormKind norm;
    Activation activation = Activation::None;
    bool transposed = false;      ///< a layer's matrices are stored as [inputs, outputs]
    bool normPerHead = true;      ///< query and key norms span one head, not the whole projection
    double clip = 0;              ///< queries, keys and values are clamped to ±clip; 0 for none
    double scoreCap = 0;          ///< scores become cap · tanh(score / cap); 0 for none
    std::vector<Rotary> rotaries; ///< the first is that of the global layers
    Alibi alibi = Alibi::None;

    int embeddingSize() const { return embedding.widen ? embedding.widen->inputs : facts.hiddenSize; }
};

/// Multiplies θ, as editing the config would. Fails if the model has none, unless `scale` is 1.
void scaleTheta(Architecture& architecture, double scale);

/// Each head's ALiBi slope.
std::vector<float> alibiSlopes(int heads);

} // namespace ga
