// Quantised safetensors, adapters, what trainers leave behind, and the stores of other programs.
#include "core/batch/model_list.h"
#include "core/checkpoint/folder.h"
#include "core/model/families/families.h"
#include "core/profile/attention_map.h"
#include "core/profile/profile_file.h"
#include "core/source/model_source.h"
#include "core/source/stores/local_models.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/stored.h"
#include "tests/support/variant.h"

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

Profile profileOf(const fs::path& folder, const ModelReference& model = {})
{
    ProfileRequest request = oracleRequest(folder);
    if (!model.model.empty())
        request.model = model;
    return profileModel(request);
}

Profile onText(const ModelReference& model)
{
    return profileModel({.model = model, .input = {.length = 64, .sequences = 1}});
}

/// How many of `trials` damaged copies of a model's file are refused. None may do anything worse.
int refusalsAmongMutants(const fs::path& original, const char* name, int trials, Random& random)
{
    const Scratch scratch;
    const fs::path folder = scratch.copy(original, "model");
    const std::string whole = bytesOf(folder / name);
    int refused = 0;
    for (int trial = 0; trial < trials; ++trial) {
        // Digits are what keeps a header's JSON valid, and its shapes wrong.
        std::string bytes = whole;
        const std::size_t at = bytes.find_first_of(
            "0123456789", 8 + random.below(static_cast<int>(std::min<std::size_t>(bytes.size(), 3000)) - 8));
        if (at != std::string::npos)
            bytes[at] = static_cast<char>('0' + random.below(10));
        scratch.write(formatted("model/{}", name),
                      trial % 2 == 0 ? bytes : mutated(whole, whole.size(), random));
        refused += errorOf([&] {
                       ModelSource source({folder});
                       for (const auto& [key, tensor] : source.tensors({}))
                           readFloats(tensor);
                   }).isEmpty()
                       ? 0
                       : 1;
    }
    return refused;
}

} // namespace

class TestStoredForms : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("HF_HUB_OFFLINE", "1"); }

    void quantisedWeightsMatch_data() { addRowsFor("quantised"); }

    void quantisedWeightsMatch()
    {
        QFETCH(const std::string, name);
        const fs::path folder = stored("quantised") / name;
        QCOMPARE(mismatch({folder}, folder), "");
        const QString method = QString::fromStdString(name).section(' ', 0, 0);
        QVERIFY(QString::fromStdString(factsIn(folder).quantisation).startsWith(method, Qt::CaseInsensitive));
    }

    void aProfileNamesItsQuantisation()
    {
        const Scratch scratch;
        saveProfile(profileOf(stored("quantised/gptq 4")), scratch / "a.safetensors");
        const Profile profile = loadProfile(scratch / "a.safetensors");
        QCOMPARE(profile.model.quantisation, "GPTQ 4-bit");
        QVERIFY(mentions(profile.notes, "activations were not quantised"));
    }

    void earlyGptqHasItsSettingsAndWeightsUnderOtherNames()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(stored("quantised/gptq 4"), "model");
        setKeys(folder / "config.json", {{"quantization_config", nullptr}});
        fs::remove(folder / "curves.bin");
        fs::rename(folder / "model.safetensors", folder / "gptq_model-4bit-32g.safetensors");
        VERIFY_ERROR(profileOf(folder), "no tensor");
        scratch.write("model/quantize_config.json", R"({"bits": 4, "group_size": 32})");
        QCOMPARE(mismatch({folder}, stored("quantised/gptq 4")), "");
    }

    void refusesAQuantisationByName()
    {
        const Scratch scratch;
        for (const auto& [settings, words] : std::map<std::string, QString>{
                 {R"("quant_method": "hqq")", "hqq"},
                 {R"("quant_method": "awq", "version": "gemv")", "gemv"},
                 {R"("quant_method": "gptq", "checkpoint_format": "marlin")", "marlin"},
                 {R"("quant_method": "gptq", "bits": 5)", "bits"},
                 {R"("quant_method": "compressed-tensors", "format": "marlin-24")", "marlin-24"},
                 {R"("quant_method": "compressed-tensors", "transform_config": {"a": 1})",
                  "transform_config"},
                 {R"("quant_method": "compressed-tensors", "sparsity_config": {"format": "sparse-bitmask"})",
                  "sparsity_config"}})
            VERIFY_ERROR(
                factsIn(scratch.write("config.json", R"({"quantization_config": {)" + settings + "}}")),
                words);
        VERIFY_ERROR(
            factsIn(scratch.write("config.json", R"({"text_config": {"quantization": {"bits": 4}}})")),
            "MLX");
        for (const std::string off : {"null", "{}", R"({"load_in_4bit": false, "load_in_8bit": false})"})
            QCOMPARE(factsIn(scratch.write("config.json",
                                           R"({"model_type": "gpt2", "quantization_config": )" + off + '}'))
                         .quantisation,
                     "");
    }

    void adaptersMatch_data() { addRowsFor("adapters"); }

    void adaptersMatch()
    {
        QFETCH(const std::string, name);
        const fs::path folder = stored("adapters") / name;
        QCOMPARE(mismatch({folder}, folder), "");
        QVERIFY(!mismatch({folder / "base"}, folder).isEmpty());
    }

    void anAdapterGoesOntoAnotherBase()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(stored("adapters/plain"), "run/adapter");
        const ModelIdentity before = ModelSource({folder}).identity({});
        QVERIFY(before.fingerprint != ModelSource({folder / "base"}).identity({}).fingerprint);
        fs::rename(folder / "base", scratch / "moved");
        setKeys(folder / "adapter_config.json", {{"base_model_name_or_path", "/cluster/models/base"}});
        VERIFY_ERROR(
            ModelSource({folder}),
            "/cluster/models/base, which is not on this machine. Give its base model as the setting “base”");
        setKeys(folder / "adapter_config.json", {{"base_model_name_or_path", nullptr}});
        VERIFY_ERROR(ModelSource({folder}), "names no base");

        const Profile profile = profileOf(folder, {.model = folder, .base = scratch / "moved"});
        QCOMPARE(profile.identity.fingerprint, before.fingerprint);
        QVERIFY(mentions(profile.notes, "merged onto moved"));
        saveProfile(profile, scratch / "a.safetensors");
        QCOMPARE(mismatch(referenceTo(loadProfile(scratch / "a.safetensors").identity), folder), "");
        QCOMPARE(mismatch({.model = folder, .base = scratch / "moved/elsewhere/base.gguf"}, folder), "");
        VERIFY_ERROR(profileOf(folder, {.model = folder, .base = stored("quantised/fp8")}),
                     "does not fit the base model's");
        VERIFY_ERROR(ModelSource({.model = scratch / "moved", .base = folder}), "only an adapter has a base");
    }

    void anAdaptersSettingsAreHonouredOrRefusedByName()
    {
        const auto with = [](const json::object& keys) {
            const Scratch scratch;
            const fs::path folder = scratch.copy(stored("adapters/plain"), "adapter");
            setKeys(folder / "adapter_config.json", keys);
            return mismatch({folder}, folder);
        };
        for (const char* key : {"layer_replication", "alora_invocation_tokens", "trainable_token_indices",
                                "use_qalora", "a_future_option"})
            QVERIFY2(with({{key, json::array{1}}}).contains(key), key);
        for (const char* start : {"pissa", "pissa_niter_4", "olora", "corda", "loftq", "lora_ga"})
            QVERIFY2(with({{"init_lora_weights", start}}).contains(start), start);
        QVERIFY(with({{"peft_type", "IA3"}}).contains("IA3"));
        QVERIFY(with({{"r", 8}}).contains("gives it the rank 8"));
        QVERIFY(with({{"r", 9000}}).contains("limit of 8192"));
        QVERIFY(with({{"use_dora", true}}).contains("no lora_magnitude_vector"));
        QVERIFY(with({{"layers_to_transform", 1}}).contains("curves are off"));
        QVERIFY(with({{"target_modules", ".*q_proj"}}).contains("curves are off"));
        QCOMPARE(with({{"fan_in_fan_out", true}, {"a_future_option", nullptr}, {"lora_dropout", 0.5}}), "");
    }

    void anAdapterThatCannotBeReadSaysWhy()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(stored("adapters/plain"), "adapter");
        fs::copy(folder / "base/model.safetensors", folder / "extra.safetensors");
        VERIFY_ERROR(profileOf(folder), "in extra.safetensors, and what they are for is not known");
        scratch.write("adapter/adapter_model.safetensors", std::string("\2\0\0\0\0\0\0\0{}", 10));
        VERIFY_ERROR(profileOf(folder), "this adapter is empty");
        scratch.write("adapter/adapter_config.json",
                      R"({"fine_tune_type": "lora", "lora_parameters": {"rank": 8}})");
        VERIFY_ERROR(profileOf(folder), "an adapter of MLX");
    }

    void anAdaptersOwnConfigIsPartOfItsIdentity()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(stored("adapters/own config"), "adapter");
        const std::string scaled = ModelSource({folder}).identity({}).fingerprint;
        fs::copy(folder / "base/config.json", folder, fs::copy_options::overwrite_existing);
        const std::string plain = ModelSource({folder}).identity({}).fingerprint;
        fs::remove(folder / "config.json");
        QVERIFY(scaled != plain && plain == ModelSource({folder}).identity({}).fingerprint);
    }

    void aFolderInAnotherToolsLayoutIsReadOrNamed()
    {
        const Scratch scratch;
        const fs::path original = stored("trained/wrapped");
        scratch.copy(original, "sentences/0_Transformer");
        scratch.write("sentences/config.json", R"({"__version__": "0.3.0"})");
        VERIFY_ERROR(factsIn(scratch / "sentences"), "early sentence-transformers");
        scratch.write("sentences/modules.json", R"([{"path": "0_Transformer"}, {"path": "1_Pooling"}])");
        QCOMPARE(mismatch({scratch / "sentences"}, original), "");

        for (const auto& [file, advice] :
             std::map<std::string, QString>{{"zero_to_fp32.py", "its zero_to_fp32.py"},
                                            {"mp_rank_00_model_states.pt", "DeepSpeed"},
                                            {"__0_0.distcp", "accelerate merge-weights"},
                                            {"pytorch_model_fsdp_0/__0_0.distcp", "FSDP"},
                                            {"model_world_size_2_rank_0.pt", "verl.model_merger"}}) {
            const Scratch shards;
            shards.write(file, "x");
            VERIFY_ERROR(ModelSource({shards.path()}), advice);
            fs::copy(original / "config.json", shards.path());
            VERIFY_ERROR(ModelSource({shards.path()}).tensors({}), advice);
        }

        const fs::path mlx = scratch.copy(oracleFolder("families") / "qwen3_5_text", "mlx");
        editTensorsIn(mlx, [](Tensors& tensors) {
            for (auto& [name, tensor] : tensors) {
                if (name.ends_with("conv1d.weight"))
                    std::swap(tensor.shape[1], tensor.shape[2]);
            }
        });
        VERIFY_ERROR(ModelSource({mlx}).tensors({}), "MLX's conversion");
    }

    void aConfigThatIsNotTheStockModelsIsRefusedOrNoted()
    {
        const auto describe = [](const std::string& type, const std::string& keys) {
            return describeModel(
                {"config.json", parseJson(formatted(R"({{"model_type": "{}", {}}})", type, keys), "")});
        };
        VERIFY_ERROR(describe("qwen2", R"("auto_map": {"AutoModel": "own.Qwen2BiModel"})"),
                     "not the stock model");
        VERIFY_ERROR(describe("llama", R"("architectures": ["LlamaBidirectionalModel"])"),
                     "attends both ways");
        VERIFY_ERROR(describe("qwen2", R"("is_causal": false)"), "is_causal");
        VERIFY_ERROR(describe("qwen2", R"("bidirectional": true)"), "bidirectional");
        QVERIFY(mentions(describe("qwen2", R"("auto_map": {"AutoModel": "modeling_qwen.Qwen2Model"})").notes,
                         "which was not run"));
        QVERIFY(mentions(
            describe(
                "phi3",
                R"("auto_map": {"AutoConfig": "c.Phi3Config", "AutoModelForCausalLM": "m.Phi3ForCausalLM"})")
                .notes,
            "the stock phi3"));
        QVERIFY(describe("phi3", R"("auto_map": {"AutoTokenizer": "Xenova/gpt-4o"})").notes.empty());

        const std::string saved = R"("rope_parameters": {"rope_type": "default", "rope_theta": 1e6}, )";
        const Rotary both =
            describe("qwen3", saved + R"("rope_scaling": {"type": "linear", "factor": 4})").rotaries[0];
        QVERIFY(both.theta == 1e6 && both.factor == 4);
        QCOMPARE(describe("qwen3", saved + R"("rope_theta": 1000000)").rotaries[0].theta, 1e6);
        VERIFY_ERROR(describe("qwen3", saved + R"("rope_theta": 5e6)"), "Keep one of the two");
        VERIFY_ERROR(
            describe(
                "qwen3",
                R"("rope_parameters": {"rope_type": "linear", "factor": 2}, "rope_scaling": {"type": "yarn", "factor": 2})"),
            "Keep one of the two");
    }

    void damagedFilesGiveErrors()
    {
        Random random(3);
        for (const char* name :
             {"gptq 4 ordered", "awq", "bitsandbytes nf4 nested", "compressed int4 zeros", "mxfp4"})
            QCOMPARE_GT(refusalsAmongMutants(stored("quantised") / name, "model.safetensors", 20, random), 2);
        for (const char* name : {"adapter_model.safetensors", "adapter_config.json"})
            QCOMPARE_GT(refusalsAmongMutants(stored("adapters/dora"), name, 20, random), 2);
    }

    void trainersFoldersAndTextTowersMatch_data() { addRowsFor("trained"); }

    void trainersFoldersAndTextTowersMatch()
    {
        QFETCH(const std::string, name);
        QCOMPARE(mismatch({stored("trained") / name}, stored("trained") / name), "");
    }

    void aTowerIsCalledThatInEitherDialect()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(stored("trained/qwen2_5_vl"), "model");
        fs::rename(folder / "flat.json", folder / "config.json");
        QCOMPARE(mismatch({folder}, folder), "");
        QVERIFY(mentions(profileOf(folder).notes, "text tower"));
        QVERIFY(mentions(profileOf(stored("adapters/tower")).notes, "outside the text model"));
    }

    void twoSetsOfWeightsAreNeverChosenBetweenSilently()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(stored("trained/two sets"), "model");
        QVERIFY(profileOf(folder).notes.empty());
        fs::rename(folder / "other.dat", folder / "model.safetensors");
        VERIFY_ERROR(profileOf(folder),
                     "two sets of weights that differ, model.safetensors and model.safetensors.index.json");
        QVERIFY(!mismatch({folder / "model.safetensors"}, folder).isEmpty());
        QCOMPARE(mismatch({folder / "model.safetensors.index.json"}, folder), "");

        fs::rename(folder / "model.safetensors", folder / "model.fp16.safetensors");
        fs::rename(folder / "model.safetensors.index.json", folder / "model.safetensors.index.bf16.json");
        VERIFY_ERROR(profileOf(folder), "Give the path of the one to read");
        const fs::path training = scratch.copy(stored("trained/training state"), "training");
        fs::rename(training / "model.pt", training / "ckpt.pt");
        fs::remove(training / "curves.bin");
        QVERIFY(mentions(profileOf(training).notes, "under \"model\" were read, and not \"ema\""));
        QVERIFY(mentions(profileOf(stored("trained/two models")).notes, "\"policy.model.\" were read"));
    }

    void aSecondCopyOfTheWeightsIsNoChoice()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(stored("trained/two sets"), "model");
        fs::copy(stored("trained/nested/pytorch_model.bin"), folder);
        fs::copy(stored("trained/wrapped/model.safetensors"), folder / "model.wrapped.safetensors");
        saveProfile(profileOf(folder), folder / "model.profile.safetensors");
        QVERIFY(profileOf(folder).notes.empty());

        // Those whole weights must not stand in for shards that are not all there.
        const std::vector<std::string> names = fileNamesIn(folder);
        const std::string shard = *std::ranges::find_if(
            names, [](const std::string& name) { return name.starts_with("model-00002"); });
        fs::rename(folder / shard, scratch / shard);
        VERIFY_ERROR(profileOf(folder), QString::fromStdString(shard + ": this shard is missing"));
        fs::rename(scratch / shard, folder / shard);
        fs::remove(folder / "model.safetensors.index.json");
        VERIFY_ERROR(profileOf(folder), "no sound index");
    }

    void anAdapterBesideWholeWeightsIsAppliedOnce()
    {
        for (const std::string name : {"plain", "dora", "gpt2"}) {
            const Scratch scratch;
            const fs::path adapter = stored("adapters") / name;
            const fs::path both = scratch.copy(adapter / "base", "both");
            for (const char* file : {adapterConfigName, adapterNames[0]})
                fs::copy(adapter / file, both);
            setKeys(both / adapterConfigName, {{"base_model_name_or_path", (adapter / "base").c_str()}});
            QCOMPARE(mismatch({both}, adapter), "");
            QCOMPARE(mismatch({.model = both, .base = both}, adapter), "");
            QVERIFY(!mismatch({both / "model.safetensors"}, adapter).isEmpty());

            ModelSource merged({adapter});
            editTensorsIn(both, [&](Tensors& tensors) {
                tensors.clear();
                for (const auto& [key, tensor] : merged.tensors({}))
                    tensors[key] = {tensor.shape, readFloats(tensor)};
            });
            QCOMPARE(mismatch({both}, adapter), "");
            QVERIFY(mentions(profileOf(adapter, {both}).notes, "not applied again"));

            // Without its base, an update this faint could be in the weights or not.
            setKeys(both / adapterConfigName, {{"lora_alpha", 1e-4}, {"base_model_name_or_path", "/gone"}});
            fs::copy(adapter / "base/model.safetensors", both, fs::copy_options::overwrite_existing);
            VERIFY_ERROR(profileOf(adapter, {both}), "cannot be told");
        }
    }

    void aBlobThatDiffersFromItsNameIsDamaged()
    {
        const Scratch scratch;
        qputenv("OLLAMA_MODELS", (scratch / "ollama").c_str());
        qputenv("XDG_CACHE_HOME", (scratch / "cache").c_str());
        const fs::path adapted = stored("gguf/adapter");
        addToOllama(
            scratch, "registry.ollama.ai/library/tuned/latest",
            {{"model", bytesOf(adapted / "model.gguf")}, {"adapter", bytesOf(adapted / "adapter.gguf")}});
        for (const std::string& name : fileNamesIn(scratch / "ollama/blobs")) {
            QTest::qSleep(50); // so that the sound one is remembered
            QCOMPARE(mismatch({"ollama:tuned"}, adapted), "");
            const std::string sound = bytesOf(scratch / "ollama/blobs" / name);
            scratch.write("ollama/blobs/" + name, std::string(sound).replace(sound.size() - 100, 4, "1234"));
            VERIFY_ERROR(profileOf(adapted, {"ollama:tuned"}), "does not have the hash in its name");
            scratch.write("ollama/blobs/" + name, sound);
        }
    }

    void aCheckpointBorrowsItsTokenizer()
    {
        const Scratch scratch;
        const fs::path tiny = oracleFolder("tiny") / "llama";
        const std::string digest = onText({tiny}).input.digest;
        const fs::path checkpoint = scratch.copy(tiny, "output/checkpoint-500");
        fs::rename(checkpoint / "tokenizer.json", scratch / "output/tokenizer.json");
        VERIFY_ERROR(ModelSource({scratch / "output"}), "one of the models in it: checkpoint-500");
        Profile profile = onText({checkpoint});
        QCOMPARE(profile.input.digest, digest);
        QVERIFY(mentions(profile.notes, "its parent folder, output"));

        fs::remove(scratch / "output/tokenizer.json");
        VERIFY_ERROR(ModelSource({checkpoint}).checkTokenizer({}), "the setting “tokenizer”");
        profile = onText({.model = checkpoint, .tokenizer = stored("gguf/reader.gguf")});
        QCOMPARE(profile.input.digest, digest);
        MapRequest map = mapRequestFor(profile);
        map.text = "the terms";
        QCOMPARE(computeAttentionMap(map).tokens.back(), " terms");

        setKeys(checkpoint / "config.json", {{"_name_or_path", tiny.c_str()}});
        QVERIFY(mentions(onText({checkpoint}).notes, "its base"));

        // An adapter with no tokenizer, on a base that has one.
        const ModelReference adapter{.model = stored("adapters/plain"), .base = stored("gguf/reader.gguf")};
        QVERIFY(mentions(ModelSource(adapter).textFormat({}).notes, "its base, reader"));
    }

    void listsAndOpensWhatOtherProgramsKeep()
    {
        const Scratch scratch;
        qputenv("HOME", scratch.path().c_str());
        qputenv("HF_HUB_CACHE", (scratch / "hub").c_str());
        qputenv("OLLAMA_MODELS", (scratch / "ollama").c_str());
        QVERIFY(localModels().empty());
        VERIFY_ERROR(ModelSource({"ollama:tiny"}), "ollama pull");

        const fs::path adapted = stored("gguf/adapter");
        const std::string model = bytesOf(adapted / "model.gguf");
        addToOllama(scratch, "registry.ollama.ai/library/tiny/latest", {{"model", model}, {"params", "{}"}});
        addToOllama(scratch, "registry.ollama.ai/lab/tuned/Q8",
                    {{"model", model}, {"adapter", bytesOf(adapted / "adapter.gguf")}});
        addToOllama(scratch, "registry.ollama.ai/library/far/cloud", {});
        scratch.write(
            "ollama/manifests/host/space/out/side",
            R"({"layers": [{"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:../../x"}]})");
        const std::string snapshot = "hub/models--org--repo/snapshots/" + std::string(40, 'a');
        scratch.write("hub/models--org--repo/refs/main", std::string(40, 'a'));
        scratch.write(snapshot + "/Tiny.Q4_K_M.gguf", model);
        scratch.write(snapshot + "/mmproj-F16.gguf", model);
        scratch.write(".lmstudio-home-pointer", (scratch / "studio").string() + '\n');
        scratch.write("studio/settings.json",
                      toJsonText(json::object{{"downloadsFolder", (scratch / "disk").c_str()}}));
        scratch.write("disk/maker/tiny/cut.gguf", model.substr(0, 5000));

        QStringList lines;
        for (const LocalModel& local : localModels())
            lines << QString::fromStdString(formatted("{} {} {} {}", nameOf(local.store),
                                                      nameOf(local.reference), local.bytes >= model.size(),
                                                      local.problem.empty()));
        QCOMPARE(
            lines,
            (QStringList{
                "huggingface org/repo:Q4_K_M true true", "ollama ollama:far:cloud false false",
                "ollama ollama:host/space/out:side false false", "ollama ollama:lab/tuned:Q8 true true",
                "ollama ollama:tiny:latest true true",
                QString("lmstudio %1 false false").arg((scratch / "disk/maker/tiny/cut.gguf").c_str())}));
        QCOMPARE(mismatch({"ollama:LAB/tuned:q8"}, adapted), "");
        QCOMPARE(ModelSource({"ollama:library/tiny"}).identity({}).fingerprint,
                 ModelSource({"org/repo:q4_k_m"}).identity({}).fingerprint);
        VERIFY_ERROR(ModelSource({"ollama:tiny:7b"}), "It has ollama:far:cloud");
        VERIFY_ERROR(ModelSource({"ollama:host/space/out:side"}), "64 hexadecimal digits");
        QCOMPARE(readModelList(scratch.write("list.txt", "ollama:tiny\norg/repo:Q4_K_M@v1\n")).at(1).model,
                 "org/repo:Q4_K_M");
    }
};

QTEST_GUILESS_MAIN(TestStoredForms)
#include "test_stored_forms.moc"
