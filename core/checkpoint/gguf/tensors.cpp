#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/checks.h"
#include "core/checkpoint/gguf/layouts.h"

#include <QRegularExpression>

#include <algorithm>
#include <limits>

namespace ga {
namespace {

constexpr std::string_view llamaNames =
    R"(token_embd=embed_tokens output=lm_head output_norm=norm blk.#.attn_norm=layers.#.input_layernorm
       blk.#.ffn_norm=layers.#.post_attention_layernorm blk.#.attn_q=layers.#.self_attn.q_proj
       blk.#.attn_k=layers.#.self_attn.k_proj blk.#.attn_v=layers.#.self_attn.v_proj
       blk.#.attn_output=layers.#.self_attn.o_proj blk.#.attn_q_norm=layers.#.self_attn.q_norm
       blk.#.attn_k_norm=layers.#.self_attn.k_norm blk.#.ffn_gate=layers.#.mlp.gate_proj
       blk.#.ffn_up=layers.#.mlp.up_proj blk.#.ffn_down=layers.#.mlp.down_proj blk.#.ffn_gate_inp=layers.#.mlp.gate
       blk.#.ffn_gate_exps=layers.#.mlp.experts.@.gate_proj blk.#.ffn_up_exps=layers.#.mlp.experts.@.up_proj
       blk.#.ffn_down_exps=layers.#.mlp.experts.@.down_proj)";

std::map<QString, QString> namesOf(const GgufFamily& family)
{
    std::map<QString, QString> names;
    for (const std::string_view list : {family.names, family.sharedNames, llamaNames}) {
        for (const QString& pair : QString::fromUtf8(list).simplified().split(' ', Qt::SkipEmptyParts))
            names.emplace(pair.section('=', 0, 0), pair.section('=', 1));
    }
    return names;
}

/// The rotary factors are in the config by now, and the rest is not of the text model's layers.
bool isLeftOut(const std::string& name)
{
    constexpr std::array starts{"rope_freqs.", "rope_factors_",      "v.", "a.", "mm.", "cls.", "dec.",
                                "mtp.",        "model.vision_tower."};
    return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

} // namespace

Checkpoint tensorsOf(const Gguf& gguf, const ConfigFile& config)
{
    static const QRegularExpression parts(
        R"(\A(?:enc\.)?(?:blk\.(\d+)\.)?(.+?)(\.weight|\.bias|\.scale|)\z)");
    const GgufFamily& family = familyOf(gguf);
    const JsonView settings(config.value, gguf.name);
    std::map<QString, QString> names = namesOf(family);
    if (gguf.tensors.contains("blk.0.attn_norm_2.weight"))
        names["blk.#.attn_norm"] = "h.#.ln_mlp";
    if (gguf.tensors.contains("enc.blk.0.ffn_gate.weight"))
        names["blk.#.ffn_up"] += "_1";
    const int further = gguf[formatted("{}.nextn_predict_layers", family.architecture)].isOn()
                            ? settings["num_hidden_layers"].integer()
                            : std::numeric_limits<int>::max();

    Checkpoint tensors;
    for (const auto& [name, tensor] : withPartsJoined(gguf.tensors, family, settings)) {
        const QRegularExpressionMatch match = parts.match(QString::fromStdString(name));
        if (isLeftOut(name) || match.captured(1).toInt() >= further)
            continue;
        const QString kind = (match.hasCaptured(1) ? "blk.#." : "") + match.captured(2);
        const bool whole = names.contains(kind + match.captured(3));
        const auto found = names.find(whole ? kind + match.captured(3) : kind);
        if (found == names.end() || (!whole && match.captured(3) == ".scale"))
            fail("{}: the tensor \"{}\" has no place in a {} model, and leaving it out could give a wrong γ.",
                 gguf.name, name, family.architecture);
        const QString own =
            QString(found->second).replace('#', match.captured(1)) + (whole ? "" : match.captured(3));
        if (!own.contains('@') || tensor.shape.size() != (own.endsWith(".bias") ? 2 : 3) ||
            tensor.shape[0] > limits::experts) {
            tensors[own.toStdString()] = asInTransformers(kind.toStdString(), tensor, family, settings);
            continue;
        }
        for (std::int64_t expert = 0; expert < tensor.shape[0]; ++expert)
            tensors[QString(own).replace('@', QString::number(expert)).toStdString()] =
                sliceOf(tensor, expert);
        checkTensorCount(gguf.name, tensors.size());
    }
    // DistilBERT has no token types, and becomes a BERT whose one type adds nothing.
    if (const auto positions = tensors.find("embeddings.position_embeddings.weight");
        positions != tensors.end()) {
        StoredTensor row = positions->second;
        row.shape = {1, row.shape.back()};
        tensors.emplace("embeddings.token_type_embeddings.weight", mapped(row, [](float) { return 0.0F; }));
    }
    return tensors;
}

} // namespace ga
