// Folders and configs that must be refused by name, and odd ones that must give the plain result.
#include "core/base/json.h"
#include "core/profile/profile_run.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/variant.h"

using namespace ga;
using namespace ga::test;

class TestRefusals : public QObject {
    Q_OBJECT

private slots:
    void aSettingIsRefusedByName_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("settings");
        QTest::addColumn<QString>("words");
        // Single quotes stand for double ones.
        const auto row = [](const char* name, const char* settings, const char* words) {
            QTest::addRow("%s %s", name, settings) << name << QString(settings).replace('\'', '"') << words;
        };
        row("llama", "{'model_type': 'mamba'}", "has no attention, so it has no A(d)");
        row("llama", "{'model_type': 'rwkv6'}", "has no attention");
        row("llama", "{'model_type': null, 'ssm_cfg': {}}", "has no attention");
        row("llama", "{'model_type': 'hf_olmo'}", "OLMo-7B-hf");
        row("olmo", "{'d_model': 64}", "OLMo-7B-hf");
        row("falcon", "{'model_type': 'RefinedWebModel'}", "Falcon's original format");
        row("llama", "{'model_type': 'marian', 'is_encoder_decoder': true}", "encoder-decoder");
        row("llama", "{'model_type': 'jamba'}", "\"jamba\" is not supported");
        row("llama", "{'is_encoder_decoder': true}", "is_encoder_decoder");
        row("llama", "{'kv_lora_rank': 8}", "kv_lora_rank");
        row("gpt_oss", "{'swiglu_limit': 5}", "swiglu_limit");
        row("deepseek_v3", "{'scoring_func': 'softmax'}", "scoring_func");
        row("deepseek_v3", "{'n_group': 5}", "must divide the 32 experts");
        row("gemma4_text", "{'use_bidirectional_attention': 'all'}", "use_bidirectional_attention");
        row("gemma4_text", "{'per_layer_config': {'05': {'sliding_window': 8}}}", "05.sliding_window");
        row("gemma4_text", "{'num_kv_shared_layers': 2}", "no earlier one of its kind");
        row("qwen3_5_text", "{'attn_output_gate': false}", "attn_output_gate");
        row("qwen3_5_text", "{'num_hidden_layers': 3}", "no layer of this model has attention");
        row("qwen3_next", "{'linear_num_key_heads': 3}", "must divide linear_num_value_heads");
        row("llama4_text", "{'layer_types': ['sliding_attention', '', '', '', '']}", "sliding_attention");
        row("nemotron_h", "{'hybrid_override_pattern': 'MW*'}", "hybrid_override_pattern");
        row("nemotron_h", "{'sliding_window': 8}", "sliding_window");
        row("t5", "{'feed_forward_proj': 'gated-tanh'}", "feed_forward_proj");
        row("t5", "{'is_decoder': true}", "is_decoder");
        row("llama", "{'rope_scaling': {'rope_type': 'mrope'}}", "rope_scaling.rope_type");
        row("llama", "{'rope_scaling': {'type': 'linear', 'factor': 2, 'mrope_section': [1]}}",
            "mrope_section");
        row("llama", "{'rope_scaling': {'type': 'linear'}}", "\"rope_scaling.factor\" is missing");
        row("llama", "{'partial_rotary_factor': 0.5}", "partial_rotary_factor");
        row("llama", "{'rope_interleaved': true}", "rope_interleaved");
        row("llama", "{'rope_theta': NaN}", "rope_theta");
        row("llama", "{'rope_theta': 0}", "rope_theta");
        row("llama", "{'attention_chunk_size': 64}", "attention_chunk_size");
        row("llama", "{'is_causal': false}", "is_causal");
        row("llama", "{'hidden_act': 'xielu'}", "hidden_act");
        row("llama", "{'num_key_value_heads': 3}", "must divide the 4 attention heads");
        row("llama", "{'num_hidden_layers': 1e9}", "the limit of 1024");
        row("llama", "{'hidden_size': '64'}", "\"hidden_size\" must be a number");
        row("llama", "{'intermediate_size': 96}", "is 80 × 64, but config.json calls for 96 × 64");
        row("llama", "{'num_hidden_layers': 4}", "no tensor \"layers.3.self_attn.q_proj.weight\"");
        row("llama", "{'attention_bias': true}", "no tensor \"layers.0.self_attn.q_proj.bias\"");
        row("qwen2", "{'model_type': 'llama'}", "k_proj.bias\" has no place");
        row("qwen3 window", "{'layer_types': ['full_attention', 'linear_attention', 'full_attention']}",
            "linear_attention");
        row("gemma2", "{'use_bidirectional_attention': true}", "use_bidirectional_attention");
        row("gpt2", "{'add_cross_attention': true}", "add_cross_attention");
        row("bert", "{'position_embedding_type': 'relative_key'}", "position_embedding_type");
        row("bert", "{'is_decoder': true}", "is_decoder");
        row("phi3 longrope", "{'partial_rotary_factor': 0.5}", "must have 4 numbers");
    }

    void aSettingIsRefusedByName()
    {
        QFETCH(const QString, name);
        QFETCH(const QString, settings);
        QFETCH(const QString, words);
        const Variant model(name.toStdString());
        model.set(parseJson(settings.toStdString(), "the test").as_object());
        VERIFY_ERROR(model.profile(), words);
    }

    void settingsThatAreOffChangeNothing()
    {
        const Variant model("llama");
        model.set({{"rope_scaling", nullptr},
                   {"rope_interleaved", false},
                   {"sliding_window", nullptr},
                   {"pruned_heads", json::object()},
                   {"head_dim", nullptr},
                   {"partial_rotary_factor", 1.0},
                   {"eos_token_id", json::array{1, 2}},
                   {"time_step_limit", json::array{0, "Infinity"}},
                   {"auto_map", json::object{{"AutoModel", "modeling.LlamaModel"}}}});
        QCOMPARE_LE(curveError(model.profile(), model.folder()), 1e-4);
    }

    void anUnknownWeightInALayerIsRefused()
    {
        const Variant model("llama");
        model.editTensors(
            [](Tensors& tensors) { tensors["model.layers.1.self_attn.sinks"] = {{4}, {1, 2, 3, 4}}; });
        VERIFY_ERROR(model.profile(), "\"model.layers.1.self_attn.sinks\" has no place");
    }

    void buffersAreSkippedAndThePrefixIsOptional()
    {
        const Variant model("gpt2");
        model.editTensors([](Tensors& tensors) {
            Tensors bare;
            for (const auto& [name, tensor] : tensors)
                bare[name.substr(std::string_view("transformer.").size())] = tensor;
            bare["h.0.attn.bias"] = bare["h.1.attn.masked_bias"] = bare["score.weight"] = {{1}, {1}};
            tensors = bare;
        });
        QCOMPARE_LE(curveError(model.profile(), model.folder()), 1e-4);
    }

    void oldNormNamesAreRead()
    {
        const Variant model("bert");
        model.editTensors([](Tensors& tensors) {
            Tensors old;
            for (const auto& [name, tensor] : tensors)
                old[QString::fromStdString(name)
                        .replace("LayerNorm.weight", "LayerNorm.gamma")
                        .replace("LayerNorm.bias", "LayerNorm.beta")
                        .toStdString()] = tensor;
            QVERIFY(old.contains("bert.embeddings.LayerNorm.gamma"));
            tensors = old;
        });
        QCOMPARE_LE(curveError(model.profile(), model.folder()), 1e-4);
    }

    void aTiedOutputMatrixServesAsTheEmbedding()
    {
        const Variant model("llama grouped");
        model.editTensors([](Tensors& tensors) {
            tensors["lm_head.weight"] = tensors.extract("model.embed_tokens.weight").mapped();
        });
        QCOMPARE_LE(curveError(model.profile(), model.folder()), 1e-4);
    }

    void aModelWithNoHeadIsProfiledButCannotPredict()
    {
        const Variant model("llama");
        model.editTensors([](Tensors& tensors) { tensors.erase("lm_head.weight"); });
        QCOMPARE_LE(curveError(model.profile(), model.folder()), 1e-4);
        const auto ask = [](std::span<const std::int32_t> /*ids*/) { return std::vector<LogitRequest>{{0}}; };
        ModelSource source({model.folder()});
        VERIFY_ERROR(ProfileRun(source, oracleRequest(model.folder()), {}).measure(1, ask, {}),
                     "no language-model head");
    }

    void spareLayersAreLeftOutWithANote()
    {
        const Variant model("llama");
        model.set({{"num_hidden_layers", 2}});
        const Profile profile = model.profile();
        QCOMPARE(profile.layers.size(), 2U);
        QVERIFY(profile.notes.at(0).find("more layers") != std::string::npos);
    }

    void weightsThatAreNotFiniteAreReportedWithTheirLayer()
    {
        for (const char* name : {"mlp.up_proj.weight", "input_layernorm.weight"}) {
            for (const float value : {NAN, INFINITY}) {
                const Variant model("llama");
                model.editTensors([&](Tensors& tensors) {
                    tensors.at(formatted("model.layers.1.{}", name)).values[5] = value;
                });
                VERIFY_ERROR(model.profile(), "of layer 1 has NaN or infinite weights");
            }
        }
    }

    void anOverflowIsReportedWithItsLayer()
    {
        for (const std::string_view part : {"self_attn", "mlp"}) {
            const Variant model("llama");
            model.scale(formatted("model.layers.1.{}", part), 1e20F);
            VERIFY_ERROR(model.profile(), "layer 1 gives NaN or infinite activations");
            VERIFY_ERROR(model.profile({.device = Device::Reference}), "layer 1 gives NaN or infinite");
        }
    }

    void scoresPastTheRangeOfHalfPrecisionStayFinite()
    {
        const Variant model("gpt_neox");
        model.scale("gpt_neox.layers.2.attention.query_key_value", 1000);
        const Profile profile = model.profile();
        // Such scores put all of a row's weight on one key.
        for (const float entropy : profile.layers.at(2).entropy)
            VERIFY_NEAR(entropy, 0, 1e-2);
    }

    void aThetaScaleNeedsRotaryPositions()
    {
        ProfileRequest request = oracleRequest(oracleFolder("families") / "gpt2");
        request.thetaScale = 2;
        VERIFY_ERROR(planProfile(request), "no θ to scale");
    }
};

QTEST_GUILESS_MAIN(TestRefusals)
#include "test_refusals.moc"
