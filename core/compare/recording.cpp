#include "core/compare/recording.h"

#include "core/base/error.h"
#include "core/io/files.h"
#include "core/io/memo.h"

#include <algorithm>
#include <array>

namespace ga {
namespace {

/// A task's other numbers, which follow its queries and keys in the file.
constexpr std::array taskTables{&AttentionTask::slopes, &AttentionTask::keyBias, &AttentionTask::offsetBias,
                                &AttentionTask::sinkLogits};

} // namespace

Recording::Recording(int sequences) : m_sequences(sequences)
{
    try {
        const std::filesystem::path pattern = memoFile("recordings", {});
        makePrivateFolder(pattern.parent_path());
        m_file.setFileTemplate(QString::fromStdString(pattern));
        if (!m_file.open())
            m_failure = m_file.errorString().toStdString();
    } catch (const Error& problem) {
        m_failure = problem.cause();
    }
}

int Recording::sequencesFor(const ModelFacts& model, InputShape shape)
{
    constexpr double mostBytes = 4e9;
    double bytes = 0;
    for (const AttentionLayer& layer : attentionLayers(model))
        bytes +=
            1.0 * sizeof(float) * shape.length * layer.headSize * (layer.heads + std::max(layer.kvHeads, 1));
    return static_cast<int>(std::clamp(mostBytes / bytes, 1.0, 1.0 * shape.sequences));
}

void Recording::add(int layer, int sequence, const AttentionTask& task)
{
    if (sequence >= m_sequences || !m_failure.empty())
        return;
    m_entries[{layer, sequence}] = {task, m_file.pos()};
    const auto write = [this](std::span<const float> values) {
        const auto bytes = static_cast<qint64>(values.size_bytes());
        if (bytes > 0 &&
            (m_file.write(reinterpret_cast<const char*>(values.data()), bytes) != bytes || !m_file.flush()))
            m_failure = m_file.errorString().toStdString();
    };
    for (const Matrix& matrix : {task.queries, task.keys})
        write({matrix.data, static_cast<std::size_t>(matrix.size())});
    for (const auto table : taskTables)
        write(task.*table);
    if (!m_failure.empty())
        m_file.resize(0); // the result needs the room more
}

AttentionTask Recording::read(int layer, int sequence)
{
    auto [task, offset] = m_entries.at({layer, sequence});
    std::size_t count = task.queries.size() + task.keys.size();
    for (const auto table : taskTables)
        count += (task.*table).size();
    m_buffer.resize(count);
    const auto bytes = std::ssize(std::as_bytes(std::span(m_buffer)));
    if (!m_file.seek(offset) || m_file.read(reinterpret_cast<char*>(m_buffer.data()), bytes) != bytes)
        fail("the queries and keys cannot be read back from the cache: {}.",
             m_file.errorString().toStdString());
    task.queries.data = m_buffer.data();
    task.keys.data = task.queries.data + task.queries.size();
    for (const float* place = task.keys.data + task.keys.size(); const auto table : taskTables) {
        task.*table = {place, (task.*table).size()};
        place += (task.*table).size();
    }
    return task;
}

} // namespace ga
