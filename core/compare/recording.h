#pragma once

#include "core/attention/task.h"
#include "core/corpus/input.h"

#include <QTemporaryFile>

#include <map>

namespace ga {

/// A model's queries and keys on an input, from which any of its attention weights can be made again. They
/// wait in a nameless file of the user's cache, so that two models need never be in memory together.
class Recording {
public:
    /// It keeps the first `sequences`.
    explicit Recording(int sequences);

    /// As many as fit in 4 GB, and at least one.
    static int sequencesFor(const ModelFacts& model, InputShape shape);

    void add(int layer, int sequence, const AttentionTask& task);
    int sequences() const { return m_sequences; }
    /// Why it is incomplete; empty if it is not.
    const std::string& failure() const { return m_failure; }
    /// It is valid until the next call.
    AttentionTask read(int layer, int sequence);

private:
    struct Entry {
        AttentionTask task;
        qint64 offset = 0;
    };

    int m_sequences;
    QTemporaryFile m_file;
    std::map<std::pair<int, int>, Entry> m_entries;
    std::vector<float> m_buffer;
    std::string m_failure;
};

} // namespace ga
