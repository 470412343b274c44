#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ga {

enum class PositionScheme { Rotary, Alibi, Learned, Relative, None, Unknown };

/// How a layer mixes tokens. Only attention has heads, and a γ.
enum class Mixer { Attention, Recurrence, Convolution, None };

/// "attention", "recurrence", "convolution" or "feed-forward".
std::string_view nameOf(Mixer mixer);

struct LayerFacts {
    Mixer mixer = Mixer::Attention;
    int heads = 0;
    int kvHeads = 0; ///< that it caches: 1 for a latent, and 0 if it has `keysFrom`
    int headSize = 0;
    int valueSize = 0;    ///< of a head's values and output; 0 if that is `headSize`
    int latentSize = 0;   ///< what latent attention caches for a token; 0 for any other
    int keysFrom = -1;    ///< the earlier layer whose keys and values it reads; −1 for its own
    bool chunked = false; ///< its window does not slide: a query sees back to the last multiple of it
    bool learnedSink = false;
    int window = 0; ///< W keeps distances 0 … W − 1, and 0 means no window

    int outputSize() const { return valueSize > 0 ? valueSize : headSize; }
    bool operator==(const LayerFacts&) const = default;
};

/// What a model's config says about its attention.
struct ModelFacts {
    std::string type; ///< the config's model_type
    int layers = 0;
    int heads = 0; ///< of the layer that has the most, as are the next two
    int kvHeads = 0;
    int headSize = 0;
    int hiddenSize = 0;
    int vocabulary = 0;          ///< rows of the embedding, which may be more than the tokenizer has tokens
    int experts = 0;             ///< 0 for a dense model
    std::int64_t parameters = 0; ///< in the weight matrices, computed from the shapes
    bool encoder = false;
    PositionScheme position = PositionScheme::Learned;
    std::optional<double> theta; ///< the rotary base; that of the global layers where there are two
    double rotaryFraction = 0;
    std::string rotaryScaling; ///< "linear", "yarn" and so on; empty for none
    /// The training length, or 0 if unknown. With learned positions no sequence can be longer.
    int contextLimit = 0;
    std::vector<LayerFacts> layerFacts; ///< one for each of `layers`
    std::string quantisation = {};      ///< of the stored weights, such as "Q4_K_M"; empty for none
};

/// Caches are counted in 16 bits.
constexpr std::uint64_t cachedNumberBytes = 2;

/// A layer that has attention.
struct AttentionLayer {
    int number = 0; ///< among all the model's layers
    int heads = 0;
    int kvHeads = 0;
    int headSize = 0;
    int window = 0;
    bool chunked = false;
    int keysFrom = 0;   ///< the layer that caches its keys and values, which may be itself
    int cachedSize = 0; ///< the numbers cached for a token by each of `kvHeads`

    /// The window as the uniform baseline takes it: that of a chunk is negative.
    int baselineWindow() const { return chunked ? -window : window; }
};

/// `model`, with layers that all have full attention of the sizes that it states.
ModelFacts withAlikeLayers(ModelFacts model);
/// The widest window of any layer; 0 if none has one.
int widestWindow(const ModelFacts& model);
/// In order. A profile has one LayerCurves for each.
std::vector<AttentionLayer> attentionLayers(const ModelFacts& model);
/// The heads of all layers together.
int headCount(const ModelFacts& model);
/// Whether its heads have a logit that takes weight from every row and stands for no token.
bool hasLearnedSinks(const ModelFacts& model);
/// Whether every layer has attention, with as many heads as every other.
bool layersAreAlike(const ModelFacts& model);
/// Each layer's number of heads, 0 for one without attention. Empty if the layers are alike.
std::vector<int> headsByLayer(const ModelFacts& model);
/// "12 layers × 12 heads", or "24 layers, 6 with attention, 48 heads in all".
std::string describeLayers(const ModelFacts& model);

} // namespace ga
