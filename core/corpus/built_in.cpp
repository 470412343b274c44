#include "core/corpus/built_in.h"

#include "core/io/built_in.h"
#include "core/io/files.h"

#include <algorithm>
#include <span>

namespace ga {

std::vector<std::string> builtInDocuments()
{
    std::vector<std::string> documents;
    for (const std::string& name : builtInNames("documents"))
        documents.push_back(builtInData("documents/" + name));
    return documents;
}

TokenIds builtInSequences(const Tokenizer& tokenizer, InputShape shape, const Frame& frame)
{
    DocumentReader nothingMore({}, {});
    const auto cut = [&](const std::string& whole, int sequences) {
        return joinedSequences(whole, nothingMore, tokenizer, {shape.length, sequences}, frame);
    };
    const int rounds = (shape.sequences + builtInDocumentCount - 1) / builtInDocumentCount;
    const std::size_t length = shape.length;
    std::vector<TokenIds> documents;
    std::string joined;
    for (const std::string& document : builtInDocuments()) {
        documents.push_back(cut(document, rounds));
        joined += document + '\n';
    }
    if (std::ranges::any_of(documents, [&](const TokenIds& ids) { return ids.size() < length; }))
        return cut(joined, shape.sequences);
    TokenIds ids;
    for (std::size_t first = 0; first < rounds * length; first += length) {
        for (const TokenIds& document : documents) {
            if (first + length <= document.size() && ids.size() < shape.sequences * length)
                std::ranges::copy(std::span(document).subspan(first, length), std::back_inserter(ids));
        }
    }
    return ids;
}

} // namespace ga
