#pragma once

#include "core/attention/task.h"
#include "core/profile/examples.h"

namespace ga {

/// The different tokens of an input, numbered from 0.
struct TokenKinds {
    explicit TokenKinds(const Input& input);

    int length;
    std::vector<int> kindAt; ///< [sequences, length]
    std::vector<int> counts, firstPlaces;
};

/// Picks one head's examples, a sequence at a time. No two in a list have their queries near each other, or
/// the same two tokens.
class ExamplePicker {
public:
    explicit ExamplePicker(const TokenKinds& kinds);

    /// Each has one glance for every query. `far` may be empty. The queries from `end` on are left out.
    void add(int sequence, std::span<const Glance> any, std::span<const Glance> far, int end);
    /// Goes on from those of the sequences whose tokens are `seen`. Of those, only the leading tokens still
    /// count.
    void resume(const HeadExamples& earlier, const TokenKinds& seen);
    /// `seen` are the tokens of the sequences so far.
    HeadExamples picked(const TokenKinds& seen) const;

private:
    void merge(std::vector<Example>& kept, std::size_t most, int sequence,
               std::span<const Glance> glances) const;

    int kindAt(int sequence, int position) const;

    const TokenKinds* m_kinds;
    std::vector<Example> m_strongest, m_far;
    std::vector<float> m_from, m_at; ///< by kind: the sum of the glances
};

} // namespace ga
