#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ga::text {

/// Finds which of a set of strings a text starts with.
class Trie {
public:
    struct Entry {
        std::string_view key; ///< needed only while the trie is built
        std::int32_t value;
    };
    struct Match {
        std::size_t length = 0; ///< 0 for no match
        std::int32_t value = 0;
    };

    /// Of equal keys the first counts. An empty key never matches.
    explicit Trie(std::vector<Entry> entries = {});

    /// Calls `visit(Match)` for each key that starts `text`, shortest first.
    template <typename Visit>
    void forEachPrefix(std::string_view text, const Visit& visit) const
    {
        const Node* node = m_nodes.data();
        for (std::size_t length = 1; length <= text.size(); ++length) {
            const std::string_view labels(m_labels.data() + node->firstChild, node->children);
            const std::size_t child = labels.find(text[length - 1]);
            if (child == std::string_view::npos)
                return;
            node = &m_nodes[node->firstChild + child];
            if (node->value >= 0)
                visit(Match{length, node->value});
        }
    }

    Match longestPrefix(std::string_view text) const;

private:
    struct Node {
        std::uint32_t firstChild = 0;
        std::uint32_t children = 0;
        std::int32_t value = -1;
    };

    std::vector<Node> m_nodes; ///< siblings lie together
    std::string m_labels;      ///< the byte that leads to each node
};

} // namespace ga::text
