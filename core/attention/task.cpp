#include "core/attention/task.h"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

int narrowed(int reach, int window)
{
    return window > 0 ? std::min(reach, window) : reach;
}

} // namespace

int AttentionTask::reach() const
{
    return narrowed(length(), window);
}

int AttentionTask::keyWindow(int keyHead) const
{
    return keyWindows.empty() ? length() : narrowed(length(), keyWindows[keyHead]);
}

float AttentionTask::slope(int head, bool sink) const
{
    const double added = sink && keptFirst > 0 ? 0 : -std::log(decay);
    return (slopes.empty() ? 0 : slopes[head]) + static_cast<float>(added);
}

AttentionSums::AttentionSums(const AttentionTask& task)
{
    const std::size_t heads = task.heads;
    const std::size_t length = task.length();
    distance.resize(heads * (task.innerEnd() - 1));
    sink.resize(heads * length);
    lastToken.resize(task.encoder ? sink.size() : 0);
    learnedSink.resize(task.sinkLogits.empty() ? 0 : sink.size());
    furtherSink.resize(task.findsSinks ? sink.size() : 0);
    behind.resize(task.encoder ? distance.size() : 0);
    ahead.resize(behind.size());
    entropy.resize(heads * length);
    peak.resize(heads * length);
    taps.resize(heads * task.taps.size());
    glances.resize(task.findsGlances ? sink.size() : 0);
    farGlances.resize(glances.size());
    map.resize(task.mapHead >= 0 ? length * length : 0);
}

} // namespace ga
