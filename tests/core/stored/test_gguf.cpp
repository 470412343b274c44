#include "core/checkpoint/gguf/dialects.h"
#include "core/checkpoint/gguf/families.h"
#include "core/checkpoint/safetensors.h"
#include "core/corpus/chat/chat_writer.h"
#include "core/corpus/sequences.h"
#include "core/model/families/families.h"
#include "core/source/model_source.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"
#include "tests/support/stored.h"

#include <llama-cpp.h>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

fs::path fileOf(const std::string& family)
{
    return stored("gguf/families") / family / "model.gguf";
}

Gguf read(const fs::path& file)
{
    return openGguf(file.filename(), filesIn(file.parent_path()));
}

/// The logits that llama.cpp computes.
std::vector<float> llamaOutputs(const fs::path& file, std::vector<std::int32_t> ids, const fs::path& adapter)
{

    ggml_backend_dev_t noDevice = nullptr;
    llama_model_params loading = llama_model_default_params();
    loading.devices = &noDevice;
    const llama_model_ptr model(llama_model_load_from_file(file.c_str(), loading));
    llama_context_params running = llama_context_default_params();
    running.n_ctx = 256;
    running.n_threads = running.n_threads_batch = 1;
    running.type_k = running.type_v = GGML_TYPE_F32;
    running.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;

    const llama_context_ptr context(model ? llama_init_from_model(model.get(), running) : nullptr);
    if (!context)
        return {};
    llama_adapter_lora* lora = llama_adapter_lora_init(model.get(), adapter.c_str());
    if (float scale = 1; lora)
        llama_set_adapters_lora(context.get(), &lora, 1, &scale);
    std::vector<std::int8_t> wanted(ids.size(), 1);
    llama_batch batch = llama_batch_get_one(ids.data(), static_cast<int>(ids.size()));
    batch.logits = wanted.data();
    if (llama_decode(context.get(), batch) != 0)
        return {};
    const float* values = llama_get_logits(context.get());
    return {values, values + ids.size() * llama_vocab_n_tokens(llama_model_get_vocab(model.get()))};
}

/// How far llama.cpp is, on a file, from transformers on the model that the file was made from.
double llamaError(const fs::path& folder, const fs::path& adapter)
{
    const Input input = oracleInput(folder, folder / "model.gguf");
    const auto outputs = openSafetensors(folder / "outputs.dat").tensors;
    return largestDifference(llamaOutputs(folder / "model.gguf", input.ids, adapter),
                             readFloats(outputs.at("logits")));
}

/// The file's header, with these keys added or replaced.
Gguf withKeys(const fs::path& file, const json::object& keys)
{
    Gguf gguf = read(file);
    for (const auto& member : keys)
        gguf.metadata.as_object()[member.key()] = member.value();
    toCommonLayout(gguf);
    return gguf;
}

template <typename Number>
std::string bytesOfNumber(Number number)
{
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string header(std::uint64_t tensors, std::uint64_t keys)
{
    return "GGUF" + bytesOfNumber(3) + bytesOfNumber(tensors) + bytesOfNumber(keys);
}

std::string named(const std::string& name)
{
    return bytesOfNumber(name.size()) + name;
}

std::string tensorRecord(std::int64_t columns, int type, std::uint64_t offset = 0)
{
    return named("t") + bytesOfNumber(1) + bytesOfNumber(columns) + bytesOfNumber(type) +
           bytesOfNumber(offset);
}

} // namespace

class TestGguf : public QObject {
    Q_OBJECT

private slots:
    void initTestCase()
    {
        llama_log_set([](ggml_log_level, const char*, void*) {}, nullptr);
    }
    void theConvertersFilesMatchTransformers_data() { addRowsFor("gguf/families"); }

    void theConvertersFilesMatchTransformers()
    {
        QFETCH(const std::string, name);
        QCOMPARE(mismatch({fileOf(name)}, fileOf(name).parent_path()), "");
    }

    void ollamasFilesMatchTransformers_data() { addRowsFor("../ollama/answers"); }

    void ollamasFilesMatchTransformers()
    {
        QFETCH(const std::string, name);
        qputenv("OLLAMA_MODELS", (oracleFolder("ollama") / "store").c_str());
        QCOMPARE(mismatch({"ollama:" + name}, oracleFolder("ollama") / "answers" / name), "");
    }

    void anAdapterMatchesBoth()
    {
        const fs::path folder = stored("gguf/adapter");
        QCOMPARE_LE(llamaError(folder, folder / "adapter.gguf"), 1e-3);
        QCOMPARE(mismatch({.model = folder / "adapter.gguf", .base = folder / "model.gguf"}, folder), "");
        QVERIFY(mismatch({folder / "model.gguf"}, folder).contains("curves are off"));
        VERIFY_ERROR(ModelSource({folder / "adapter.gguf"}), "an adapter, not a whole model");
        VERIFY_ERROR(ModelSource({.model = folder / "adapter.gguf", .base = fileOf("qwen2")}).tensors({}),
                     "not that of the base");
    }

    void decodesEveryType()
    {
        const Gguf gguf = read(stored("gguf/types.gguf"));
        const auto expected = openSafetensors(stored("gguf/types.dat")).tensors;
        QCOMPARE(expected.size(), 34U);
        Random random(1);
        for (const auto& [type, tensor] : expected) {
            const std::vector<float> theirs = readFloats(tensor);
            const std::vector<float> ours = readFloats(gguf.tensors.at(type));
            QCOMPARE(ours.size(), theirs.size());
            const double largest = largestDifference(theirs, std::vector<float>(theirs.size()));
            QVERIFY2(largestDifference(ours, theirs) <= 1e-6 * largest, type.c_str());
            // Any stretch is that part of the whole, wherever it cuts blocks and rows.
            for (int trial = 0; trial < 20; ++trial) {
                const int first = random.below(static_cast<int>(ours.size()));
                std::vector<float> part(random.below(static_cast<int>(ours.size()) - first + 1));
                readFloats(gguf.tensors.at(type), first, std::ssize(part), part.data());
                QVERIFY2(std::equal(part.begin(), part.end(), ours.begin() + first), type.c_str());
            }
        }
        QCOMPARE(quantisationOf(read(fileOf("llama"))), "");
        QCOMPARE(quantisationOf(withKeys(stored("gguf/types.gguf"), {{"general.file_type", 15}})), "Q4_K_M");
    }

    void aSplitModelIsTheWholeOne()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(fileOf("mixtral").parent_path(), "model");
        const ModelIdentity whole = ModelSource({folder / "model.gguf"}).identity({});
        VERIFY_ERROR(ModelSource({folder}), "2 sets of weights: model.gguf, split-00001-of-00003.gguf");
        fs::remove(folder / "model.gguf");
        for (const fs::path& path :
             {folder, folder / "split-00001-of-00003.gguf", folder / "split-00003-of-00003.gguf"}) {
            QCOMPARE(mismatch({path}, folder), "");
            QCOMPARE(ModelSource({path}).name(), "split");
        }
        QCOMPARE(ModelSource({folder}).identity({}).fingerprint, whole.fingerprint);
        fs::rename(folder / "split-00002-of-00003.gguf", folder / "lone.gguf");
        VERIFY_ERROR(ModelSource({folder / "split-00001-of-00003.gguf"}),
                     "split-00002-of-00003.gguf is missing");
        VERIFY_ERROR(ModelSource({folder / "lone.gguf"}), "one of 3 parts");
    }

    void tokenisesAsTheOriginalDoes()
    {
        const json::value expected = parseJson(bytesOf(stored("gguf/tokenizers/ids.json")), "");
        const std::string text(expected.at("text").as_string());
        for (const auto& member : expected.at("ids").as_object()) {
            const std::string name = member.key();
            const TextFormat format = textFormatOf(read(stored("gguf/tokenizers") / (name + ".gguf")));
            const TokenIds ids = format.tokenizer->encode(text);
            QCOMPARE(name + toJsonText(json::array(ids.begin(), ids.end())),
                     name + toJsonText(member.value()));
            QCOMPARE(mentions(format.notes, "\"gpt-2\" was assumed"), name == "no rule");
            QCOMPARE(format.tokenizer->prefix(),
                     name.find("piece") != std::string::npos ? TokenIds{1} : TokenIds());
            std::string joined;
            for (const std::string& piece : format.tokenizer->pieces(ids))
                joined += piece;
            if (name == "pairs" || name == "sentence piece")
                QCOMPARE(joined, (name == "pairs" ? "" : " ") + text);
        }
    }

    void aTokenizerThatLlamaCppWouldAbortOnIsMendedOrRefused()
    {
        const fs::path file = stored("gguf/tokenizers/pairs.gguf");
        const auto encode = [&](const json::object& keys, const std::string& text = "ab") {
            return textFormatOf(withKeys(file, keys)).tokenizer->encode(text);
        };
        QCOMPARE(encode({{"tokenizer.ggml.tokens", json::array{"a", "a", "", "\xff", "b"}},
                         {"tokenizer.ggml.token_type", json::array{1, 1, 6, 6, 6}}}),
                 (TokenIds{1, 4}));
        VERIFY_ERROR(encode({{"tokenizer.ggml.tokens", json::array{1}}}), "must hold texts");
        VERIFY_ERROR(encode({{"tokenizer.ggml.scores", json::array{1}}}), "a number for each token");
        VERIFY_ERROR(encode({{"tokenizer.ggml.pre", "future"}}), "unknown pre-tokenizer");
        VERIFY_ERROR(encode({{"tokenizer.ggml.model", "rwkv"}}), "the setting “tokenizer”");
        VERIFY_ERROR(encode({{"tokenizer.ggml.model", "llama"}}, "世"), "cannot read this text");
        // This rule's pattern recurses for each letter.
        QVERIFY(!encode({{"tokenizer.ggml.pre", "tekken"}}, std::string(100'000, 'a')).empty());
        VERIFY_ERROR(encode({}, std::string(500'001, 'a')), "limit of 500");
    }

    void saysWhatWasAssumedWhereThatBearsOnTheRun()
    {
        const auto notesOf = [](const char* family, int length) {
            ModelSource source({fileOf(family)});
            std::vector<std::string> notes = source.config().notes;
            const InputRequest request{.kind = InputKind::Random, .length = length, .sequences = 1};
            sequencesFor(request, describeModel(source.config()).facts, source, notes, {});
            std::erase_if(notes, [](const std::string& note) { return !note.starts_with("GGUF"); });
            return notes;
        };
        for (const char* family : {"llama", "qwen2", "qwen3", "olmo2", "starcoder2"})
            QCOMPARE(notesOf(family, 2000), std::vector<std::string>());
        QVERIFY(mentions(notesOf("llama", 3000), "no dynamic rotary scaling"));
        QVERIFY(mentions(notesOf("starcoder2", 5000), "a window of 4096"));
        QVERIFY(mentions(notesOf("gpt_neox", 64), "θ = 10000"));
        QVERIFY(mentions(notesOf("gemma3_text", 64), "1/√24"));

        const ConfigFile mistral = configOf(withKeys(
            fileOf("mistral"), {{"llama.embedding_length", 4096}, {"llama.context_length", 32'768}}));
        QCOMPARE(mistral.notesPast.back().first, 4096);
        QVERIFY(mentions({mistral.notesPast.back().second}, "Mistral 7B v0.1"));
    }

    void theYarnFactorOfGrokIsNotAnAmplitude()
    {
        const Gguf gguf =
            withKeys(fileOf("qwen3 attn_factor"), {{"qwen3.rope.scaling.yarn_attn_factor", 0.878}});
        VERIFY_NEAR(describeModel(configOf(gguf)).rotaries[0].amplitude, 1 + 0.1 * std::log(4), 1e-9);
    }

    void tokenisesAsOllamaCorrectsItsOwnFiles()
    {
        const json::value expected = parseJson(bytesOf(stored("gguf/tokenizers/ids.json")), "");
        const auto idsOf = [&](const char* file, const json::object& keys) {
            const TokenIds ids = textFormatOf(withKeys(stored("gguf/tokenizers") / file, keys))
                                     .tokenizer->encode(expected.at("text").as_string());
            return toJsonText(json::array(ids.begin(), ids.end()));
        };
        QCOMPARE(idsOf("gemma pieces.gguf", {{"general.architecture", "gemma4"},
                                             {"tokenizer.ggml.model", "llama"},
                                             {"tokenizer.ggml.pre", "gemma4"}}),
                 toJsonText(expected.at("ids").at("gemma pieces")));
        for (const auto& [architecture, rule] : {std::pair("mistral3", "tekken"), {"gptoss", "gpt-4o"}}) {
            const std::string theirs = idsOf("pairs.gguf", {{"tokenizer.ggml.pre", rule}});
            QCOMPARE(idsOf("pairs.gguf",
                           {{"general.architecture", architecture}, {"tokenizer.ggml.pre", "default"}}),
                     theirs);
        }
        QVERIFY(mentions(textFormatOf(withKeys(stored("gguf/tokenizers/no rule.gguf"),
                                               {{"general.architecture", "mistral3"}}))
                             .notes,
                         "tekken"));
    }

    void findsTheModelAmongItsCompanions()
    {
        QCOMPARE(ggufModelsAmong({"imatrix_unsloth.gguf", "mtp-Tiny-Q8_0.gguf", "mmproj-F16.gguf",
                                  "Tiny-MTP-imatrix-Q4_0.gguf"}),
                 std::vector<std::string>{"Tiny-MTP-imatrix-Q4_0.gguf"});
    }

    void readsOllamasNewerStoreAndNamesOneThatCannotBeRead()
    {
        const Scratch scratch;
        qputenv("OLLAMA_MODELS", (scratch / "ollama").c_str());
        const fs::path folder = fileOf("llama").parent_path();
        addToOllama(scratch, "ollama.com/library/tiny/latest", {{"model", bytesOf(fileOf("llama"))}});
        fs::rename(scratch / "ollama/manifests", scratch / "ollama/manifests-v2");
        QCOMPARE(mismatch({"ollama:tiny"}, folder), "");

        const std::string digest(64, 'a');
        fs::rename(scratch / "ollama/manifests-v2/ollama.com/library/tiny/latest",
                   scratch / ("ollama/blobs/sha256-" + digest));
        const json::array formats{{{"format", "safetensors"}, {"digest", "none"}},
                                  {{"format", "gguf"}, {"digest", "sha256:" + digest}}};
        scratch.write("ollama/manifests-v2/ollama.com/library/tiny/list",
                      toJsonText(json::object{{"manifests", formats}}));
        QCOMPARE(mismatch({"ollama:tiny:list"}, folder), "");

        addToOllama(scratch, "ollama.com/library/chat/latest",
                    {{"model", bytesOf(stored("gguf/reader.gguf"))}, {"template", "{{ .Prompt }}"}});
        const Conversation chat{{{"messages", json::array()}}};
        VERIFY_ERROR(ChatWriter(ModelSource({"ollama:chat"}).textFormat({})).write(chat),
                     "Ollama's own language");

        // No permission keeps root out, but a link to itself does.
        fs::remove_all(scratch / "ollama");
        fs::create_symlink("ollama", scratch / "ollama");
        VERIFY_ERROR(ModelSource({"ollama:tiny"}), "cannot be read (Too many levels");
    }

    void takesOllamasOwnGemma()
    {
        const Architecture model =
            describeModel(configOf(withKeys(fileOf("gemma3_text"), {{"gemma3.rope.freq_base", nullptr},
                                                                    {"gemma3.rope.freq_base_swa", nullptr},
                                                                    {"gemma3.rope.scaling.type", nullptr},
                                                                    {"gemma3.rope.scaling.factor", nullptr},
                                                                    {"gemma3.rope.global.freq_base", 5e5},
                                                                    {"gemma3.rope.local.freq_base", 700}})));
        QCOMPARE(model.rotaries[0].theta, 5e5);
        QCOMPARE(model.rotaries[0].factor, 8);
        QCOMPARE(model.rotaries[1].theta, 700);
        QCOMPARE(model.rotaries[1].factor, 1);

        const auto factorWith = [](json::object keys) {
            keys.insert({{"gemma3.rope.scaling.type", nullptr}, {"gemma3.rope.scaling.factor", nullptr}});
            return describeModel(configOf(withKeys(fileOf("gemma3_text"), keys))).rotaries[0].factor;
        };
        QCOMPARE(factorWith({}), 1);
        for (const char* mark : {"gemma3.mm.tokens_per_image", "gemma3.rope.local.freq_base",
                                 "tokenizer.ggml.add_padding_token", "tokenizer.ggml.add_unknown_token"})
            QCOMPARE(factorWith({{mark, 256}}), 8);
        QCOMPARE(factorWith({{"gemma3.attention.layer_norm_rms_epsilon", nullptr}}), 8);
    }

    void refusesWhatItCannotFollow()
    {
        const auto describe = [](const json::object& keys) {
            return describeModel(configOf(withKeys(fileOf("llama"), keys)));
        };
        VERIFY_ERROR(describe({{"general.architecture", "mamba"}}), "\"mamba\" is not supported");
        VERIFY_ERROR(describe({{"llama.attention.temperature_scale", 0.1}}),
                     "temperature_scale\" would change attention");
        VERIFY_ERROR(describe({{"llama.attention.head_count_kv", json::array{2, 2, 1}}}),
                     "differs from layer to layer");
        VERIFY_ERROR(describe({{"llama.attention.causal", false}}), "is_causal");
        QCOMPARE(describe({{"llama.attention.head_count_kv", json::array{2, 2, 2}}}).facts.kvHeads, 2);
        QCOMPARE(std::ranges::count(describe({{"llama.attention.sliding_window", 40}}).facts.layerFacts, 40,
                                    &LayerFacts::window),
                 3);
    }

    void refusesABadHeaderAtOnce()
    {
        const Scratch scratch;
        const auto open = [&](const std::string& bytes) {
            return read(scratch.write("a.gguf", bytes + std::string(400, '\0')));
        };
        VERIFY_ERROR(open(header(1ULL << 60, 0)), "limit of 500000 tensors");
        VERIFY_ERROR(open(header(0, 10'001)), "limit of 10000 keys");
        VERIFY_ERROR(open(header(0, 1) + bytesOfNumber(~0ULL)), "limit of 100");
        VERIFY_ERROR(
            open(header(0, 1) + named("k") + bytesOfNumber(9) + bytesOfNumber(0) + bytesOfNumber(1ULL << 40)),
            "limit of 5000000 values");
        VERIFY_ERROR(open(header(1, 0) + tensorRecord(33, 2)), "not whole blocks of Q4_0");
        VERIFY_ERROR(open(header(1, 0) + tensorRecord(32, 4)), "retired or added");
        VERIFY_ERROR(open(header(1, 0) + tensorRecord(-32, 2)), "impossible shape");
        VERIFY_ERROR(open(header(1, 0) + tensorRecord(32, 2, ~0ULL)), "ends before the tensor");
        VERIFY_ERROR(open(header(2, 0) + tensorRecord(32, 2) + tensorRecord(32, 2)), "overlap");
        VERIFY_ERROR(open("GGUF" + bytesOfNumber(3 << 24)), "big-endian");
        VERIFY_ERROR(open("version https://git-lfs"), "git lfs pull");
    }

    void aFileThatIsCutShortOrDamagedGivesAnError()
    {
        const Scratch scratch;
        const std::string whole = bytesOf(stored("gguf/reader.gguf"));
        const std::size_t headerBytes =
            read(stored("gguf/reader.gguf")).tensors.at("token_embd.weight").offset;
        Random random(7);
        for (int trial = 0; trial < 100; ++trial) {
            const int length = random.below(static_cast<int>(trial % 2 == 0 ? headerBytes : whole.size()));
            VERIFY_ERROR(ModelSource({scratch.write("cut.gguf", whole.substr(0, length))}), "cut.gguf: ");
        }
        int refused = 0;
        for (int trial = 0; trial < 150; ++trial) {
            const fs::path file =
                scratch.write("damaged.gguf", mutated(whole, trial % 2 == 0 ? 900 : headerBytes, random));
            refused += errorOf([&] {
                           ModelSource source({file});
                           source.tokenizer({}).encode("The terms, 世界.");
                           const Model model(source.config(), source.tensors({}), {.device = Device::Cpu});
                       }).isEmpty()
                           ? 0
                           : 1;
        }
        QVERIFY(refused > 30 && refused < 150);
    }
};

QTEST_GUILESS_MAIN(TestGguf)
#include "test_gguf.moc"
