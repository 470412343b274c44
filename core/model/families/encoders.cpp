// Encoders: every token sees every other.
#include "core/base/limits.h"
#include "core/model/families/families.h"
#include "core/model/families/settings.h"

namespace ga {
namespace {

Layer encoderLayer(const JsonView& config, Architecture& model, const char* up, const char* down)
{
    splitHeads(config, model.facts);
    model.facts.encoder = true;
    model.residual = Residual::PostNorm;
    model.norm.epsilon = positiveNumber(config["layer_norm_eps"]);
    model.activation = activationOf(config["hidden_act"]);
    model.embedding.tokens = "embeddings.word_embeddings";
    model.embedding.norm = "embeddings.LayerNorm";
    Layer layer;
    layer.mlp = plainMlp(up, down, model.facts.hiddenSize, mlpSize(config, model.facts), true);
    return layer;
}

void bert(const JsonView& config, Architecture& model)
{
    Layer layer = encoderLayer(config, model, "intermediate.dense", "output.dense");
    separateAttention(layer, model.facts, "attention.",
                      {"self.query", "self.key", "self.value", "output.dense"}, true);
    layer.attentionNorm = "attention.output.LayerNorm";
    layer.mlpNorm = "output.LayerNorm";
    stackLayers(model, "encoder.layer.", layer);
    learnPositions(config, model, "embeddings.position_embeddings");
    model.embedding.tokenTypes = "embeddings.token_type_embeddings";
    model.embedding.tokenTypeRows = config["type_vocab_size"].integer(1, limits::vocabulary);
}

void roberta(const JsonView& config, Architecture& model)
{
    bert(config, model);
    const JsonView padding = config["pad_token_id"];
    model.embedding.padding = padding.exists() ? padding.integer(0, limits::vocabulary) : 1;
    learnPositions(config, model, "embeddings.position_embeddings", *model.embedding.padding + 1);
}

void distilbert(const JsonView& config, Architecture& model)
{
    Layer layer = encoderLayer(config, model, "ffn.lin1", "ffn.lin2");
    separateAttention(layer, model.facts, "attention.", {"q_lin", "k_lin", "v_lin", "out_lin"}, true);
    layer.attentionNorm = "sa_layer_norm";
    layer.mlpNorm = "output_layer_norm";
    stackLayers(model, "transformer.layer.", layer);
    learnPositions(config, model, "embeddings.position_embeddings");
}

constexpr std::string_view baseDefaults =
    R"(vocab_size=30522 hidden_size=768 num_hidden_layers=12 num_attention_heads=12 intermediate_size=3072
       max_position_embeddings=512 hidden_act="gelu" layer_norm_eps=1e-12 type_vocab_size=2)";

constexpr auto encoderTable = std::to_array<Family>({
    {"bert", bert, baseDefaults},
    {"xlm-roberta", roberta, baseDefaults},
    {"roberta", roberta,
     R"(vocab_size=50265 hidden_size=768 num_hidden_layers=12 num_attention_heads=12 intermediate_size=3072
        max_position_embeddings=512 hidden_act="gelu" layer_norm_eps=1e-12 type_vocab_size=2)"},
    {"distilbert", distilbert,
     R"(vocab_size=30522 hidden_size=768 num_hidden_layers=6 num_attention_heads=12 intermediate_size=3072
        max_position_embeddings=512 hidden_act="gelu" layer_norm_eps=1e-12)",
     R"(dim=hidden_size n_layers=num_hidden_layers n_heads=num_attention_heads hidden_dim=intermediate_size
        activation=hidden_act)"},
});

} // namespace

std::span<const Family> encoderFamilies()
{
    return encoderTable;
}

} // namespace ga
