#include "core/tokenizer/files/llama_plugin.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/system.h"
#include "core/checkpoint/gguf/types.h"
#include "core/tokenizer/unicode.h"

#include <QThread>
#include <ggml-cpp.h>
#include <gguf.h>
#include <llama-cpp.h>

#include <algorithm>
#include <array>
#include <mutex>

namespace ga {
namespace {

thread_local std::string lastError;

void keepErrors(ggml_log_level level, const char* line, void* /*data*/)
{
    if (level == GGML_LOG_LEVEL_ERROR && lastError.empty())
        lastError = text::withoutTrailingSpace(line);
}

void setTexts(gguf_context* file, const char* key, const std::vector<std::string>& texts)
{
    std::vector<const char*> pointers(texts.size());
    std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
    gguf_set_arr_str(file, key, pointers.data(), pointers.size());
}

/// llama.cpp never sees the user's file, only one in memory that holds what has been checked.
llama_model_ptr load(const GgufVocabulary& vocabulary)
{
    static std::once_flag silenced;
    std::call_once(silenced, [] { llama_log_set(keepErrors, nullptr); });
    const gguf_context_ptr owner(gguf_init_empty());
    gguf_context* keys = owner.get();
    gguf_set_val_str(keys, "general.architecture", "llama");
    for (const auto& [key, text] : vocabulary.texts)
        gguf_set_val_str(keys, key.c_str(), text.c_str());
    for (const auto& [key, flag] : vocabulary.flags)
        gguf_set_val_bool(keys, key.c_str(), flag);
    for (const auto& [key, id] : vocabulary.ids)
        gguf_set_val_u32(keys, key.c_str(), id);
    setTexts(keys, "tokenizer.ggml.tokens", vocabulary.tokens);
    setTexts(keys, "tokenizer.ggml.merges", vocabulary.merges);
    gguf_set_arr_data(keys, "tokenizer.ggml.token_type", GGUF_TYPE_INT32, vocabulary.types.data(),
                      vocabulary.types.size());
    gguf_set_arr_data(keys, "tokenizer.ggml.scores", GGUF_TYPE_FLOAT32, vocabulary.scores.data(),
                      vocabulary.scores.size());
    if (const std::string& map = vocabulary.characterMap; !map.empty())
        gguf_set_arr_data(keys, "tokenizer.ggml.precompiled_charsmap", GGUF_TYPE_UINT8, map.data(),
                          map.size());

    const auto close = [](FILE* file) { std::fclose(file); };
    const std::unique_ptr<FILE, decltype(close)> file(os::memoryFile());
    if (!file || !gguf_write_to_file_ptr(keys, file.get(), true) || std::fseek(file.get(), 0, SEEK_SET) != 0)
        fail("{}: there is no room in memory for its tokenizer.", vocabulary.file);
    ggml_backend_dev_t noDevice = nullptr;
    llama_model_params settings = llama_model_default_params();
    settings.devices = &noDevice;
    settings.vocab_only = true;
    settings.use_mmap = false;
    lastError.clear();
    llama_model_ptr model(llama_model_load_from_file_ptr(file.get(), settings));
    if (!model)
        fail({Remedy::Setting::Tokenizer, "the original model"},
             "{}: llama.cpp cannot read its tokenizer ({:.200}).", vocabulary.file, lastError);
    return model;
}

/// The longest stretch that is all spaces, or has none.
std::size_t longestWord(std::string_view text)
{
    constexpr std::string_view spaces = " \n\t\r";
    std::size_t longest = 0;
    while (!text.empty()) {
        const std::size_t length =
            std::min(text.size(), std::max(text.find_first_of(spaces), text.find_first_not_of(spaces)));
        longest = std::max(longest, length);
        text.remove_prefix(length);
    }
    return longest;
}

class LlamaTokenizer : public Tokenizer {
public:
    explicit LlamaTokenizer(const GgufVocabulary& vocabulary)
        : m_file(vocabulary.file), m_model(load(vocabulary)),
          m_vocabulary(llama_model_get_vocab(m_model.get()))
    {
        const bool encoder = llama_vocab_type(m_vocabulary) == LLAMA_VOCAB_TYPE_WPM;
        if (encoder || llama_vocab_get_add_bos(m_vocabulary))
            m_prefix = {llama_vocab_bos(m_vocabulary)};
        if (encoder || llama_vocab_get_add_eos(m_vocabulary))
            m_suffix = {encoder ? llama_vocab_sep(m_vocabulary) : llama_vocab_eos(m_vocabulary)};
        for (TokenIds* ids : {&m_prefix, &m_suffix})
            std::erase_if(*ids, [&](std::int32_t id) { return !has(id); });
    }

    TokenIds encode(std::string_view text) const override
    {
        if (!text::isValidUtf8(text))
            fail("the text is not valid UTF-8. Save it as UTF-8.");
        const std::size_t longest = longestWord(text);
        if (longest > limits::ggufWordBytes)
            fail("{}: the text has a word past the limit of {} for a GGUF file's tokenizer.", m_file,
                 formatBytes(limits::ggufWordBytes));
        // Some of llama.cpp's patterns go one call deeper for each character of a word.
        constexpr unsigned stackPerByte = 1000;
        TokenIds ids;
        std::string problem = "no thread could be started";
        const std::unique_ptr<QThread> thread(QThread::create([&] {
            try {
                ids = tokenise(text);
                problem.clear();
            } catch (const std::exception& failure) {
                problem = failure.what();
            }
        }));
        thread->setStackSize(stackPerByte * (limits::tokenBytes + 2 * longest));
        thread->start();
        thread->wait();
        if (problem.empty() && !std::ranges::all_of(ids, [&](std::int32_t id) { return has(id); }))
            problem = "it has no token for unknown characters";
        if (!problem.empty())
            fail({Remedy::Setting::Tokenizer, "the original model"},
                 "{}: its tokenizer cannot read this text ({}).", m_file, problem);
        return ids;
    }

    const TokenIds& prefix() const override { return m_prefix; }
    const TokenIds& suffix() const override { return m_suffix; }
    int size() const override { return llama_vocab_n_tokens(m_vocabulary); }

    bool isSpecial(std::int32_t id) const override
    {
        constexpr int special = LLAMA_TOKEN_ATTR_CONTROL | LLAMA_TOKEN_ATTR_UNKNOWN | LLAMA_TOKEN_ATTR_UNUSED;
        return !has(id) || (llama_vocab_get_attr(m_vocabulary, id) & special) != 0;
    }

    std::vector<std::string> pieces(const TokenIds& ids) const override
    {
        std::vector<std::string> bytes;
        std::string buffer(std::size_t{8} * limits::tokenBytes, '\0');
        for (const std::int32_t id : ids) {
            const int length = has(id) ? llama_token_to_piece(m_vocabulary, id, buffer.data(),
                                                              static_cast<int>(buffer.size()), 0, true)
                                       : -1;
            bytes.push_back(length < 0 ? formatted("<id {}>", id) : buffer.substr(0, length));
        }
        return text::inWholeCharacters(bytes);
    }

private:
    bool has(std::int32_t id) const { return id >= 0 && id < llama_vocab_n_tokens(m_vocabulary); }

    TokenIds tokenise(std::string_view text) const
    {
        TokenIds ids(text.size() + 1);
        for (;;) {
            const int count = llama_tokenize(m_vocabulary, text.data(), static_cast<int>(text.size()),
                                             ids.data(), static_cast<int>(ids.size()), false, true);
            ids.resize(std::abs(std::int64_t{count}));
            if (count >= 0)
                return ids;
        }
    }

    std::string m_file;
    llama_model_ptr m_model;
    const llama_vocab* m_vocabulary;
    TokenIds m_prefix;
    TokenIds m_suffix;
};

} // namespace
} // namespace ga

bool gammaAtlasDecodeBlocks(int type, const void* blocks, std::int64_t bytes, float* out,
                            std::int64_t elements)
{
    const ggml_type_traits* traits =
        type < GGML_TYPE_COUNT ? ggml_get_type_traits(static_cast<ggml_type>(type)) : nullptr;
    if (!traits || !traits->to_float || elements % traits->blck_size != 0 ||
        elements / traits->blck_size * static_cast<std::int64_t>(traits->type_size) != bytes)
        return false;
    traits->to_float(blocks, out, elements);
    return true;
}

bool gammaAtlasRoundBlocks(int type, float* values, std::int64_t elements)
{
    constexpr std::int64_t step = 256;
    const ggml_type_traits* traits = ggml_get_type_traits(static_cast<ggml_type>(type));
    if (!traits->from_float_ref || !traits->to_float || elements % traits->blck_size != 0)
        return false;
    std::array<float, step> blocks{};
    for (std::int64_t first = 0; first < elements; first += step) {
        traits->from_float_ref(values + first, blocks.data(), std::min(step, elements - first));
        traits->to_float(blocks.data(), values + first, std::min(step, elements - first));
    }
    return true;
}

ga::Tokenizer* gammaAtlasLlamaTokenizer(const ga::GgufVocabulary& vocabulary)
{
    return new ga::LlamaTokenizer(vocabulary);
}
