#include "core/tokenizer/trie.h"

#include <algorithm>
#include <queue>

namespace ga::text {

Trie::Trie(std::vector<Entry> entries) : m_nodes(1), m_labels(1, '\0')
{
    std::ranges::stable_sort(entries, {}, &Entry::key);

    // Nodes are filled in the order they were made, each from the entries that share its `depth` bytes.
    struct Span {
        std::size_t from, to, depth;
    };
    std::queue<Span> waiting({Span{0, entries.size(), 0}});
    for (std::size_t index = 0; !waiting.empty(); ++index, waiting.pop()) {
        auto [from, to, depth] = waiting.front();
        Node node{.firstChild = static_cast<std::uint32_t>(m_nodes.size())};
        for (; from < to && entries[from].key.size() == depth; ++from)
            node.value = node.value < 0 ? entries[from].value : node.value;
        while (from < to) {
            const std::size_t start = from;
            const char label = entries[start].key[depth];
            while (from < to && entries[from].key[depth] == label)
                ++from;
            waiting.push({start, from, depth + 1});
            m_nodes.emplace_back();
            m_labels += label;
            ++node.children;
        }
        m_nodes[index] = node;
    }
}

Trie::Match Trie::longestPrefix(std::string_view text) const
{
    Match longest;
    forEachPrefix(text, [&](Match match) { longest = match; });
    return longest;
}

} // namespace ga::text
