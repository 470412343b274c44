#include "core/corpus/documents.h"
#include "core/tokenizer/unicode.h"
#include "tests/fuzz/harness.h"

#include <array>

// The first byte chooses the file's name, and whether a field is named. Compression, Parquet and Arrow go by
// content.
void ga::fuzz::parse(std::string_view input)
{
    constexpr std::array names{"a.jsonl", "a.json", "a.txt", "a.jsonl", "a.csv", "a.tsv"};
    const std::size_t choice = input.empty() ? 0 : static_cast<unsigned char>(input[0]) % names.size();
    DocumentReader reader({write(names[choice], input.substr(input.empty() ? 0 : 1))}, {},
                          choice == 3 ? "meta.page" : "");
    std::string all;
    while (all.size() < 1'000'000 && reader.appendTo(all)) {
    }
    require(text::isValidUtf8(all), "the text is valid UTF-8");
}
