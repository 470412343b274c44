#include "core/tokenizer/tokenizer.h"
#include "tests/fuzz/harness.h"

#include <algorithm>

// An input is a folder: these files in this order, with a separator after each. An empty one is absent.
void ga::fuzz::parse(std::string_view input)
{
    constexpr std::string_view separator = "\n@@@@\n";
    const std::filesystem::path folder = write("empty", {}).parent_path();
    for (const char* name :
         {"tokenizer.json", "tokenizer.model", "vocab.json", "merges.txt", "vocab.txt",
          "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "config.json"}) {
        const std::string_view bytes = input.substr(0, input.find(separator));
        if (!bytes.empty())
            write(name, bytes);
        input.remove_prefix(std::min(input.size(), bytes.size() + separator.size()));
    }

    const std::unique_ptr<Tokenizer> tokenizer = loadTokenizer(folder);
    for (const char* text :
         {"", " ", "<s> the  Théory's\t12345 [MASK] of\n\n<mask> 世界 👩‍🔬 ﬁ<|endoftext|>x "}) {
        TokenIds ids = tokenizer->encode(text);
        ids.insert(ids.begin(), tokenizer->prefix().begin(), tokenizer->prefix().end());
        ids.insert(ids.end(), tokenizer->suffix().begin(), tokenizer->suffix().end());
        for (const std::int32_t id : ids)
            require(id >= 0 && id < tokenizer->size(), "ids lie inside the vocabulary");
        require(tokenizer->pieces(ids).size() == ids.size(), "each id has a piece");
    }
}
