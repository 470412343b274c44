#include "core/source/kinds/weight_sets.h"

#include "core/base/error.h"
#include "core/checkpoint/folder.h"
#include "core/io/memo.h"
#include "core/model/memory.h"

#include <algorithm>

namespace ga {
namespace {

/// Two saves of one model may differ in a prefix, such as "transformer.".
const StoredTensor* counterpartOf(const std::string& name, const Checkpoint& others)
{
    const auto found =
        others.contains(name) ? others.find(name) : others.find(name.substr(name.find('.') + 1));
    return found == others.end() ? nullptr : &found->second;
}

bool sameValues(const StoredTensor& one, const StoredTensor& other, const Job& job)
{
    if (one.shape != other.shape)
        return false;
    const auto either = [&](ElementType type) { return one.type == type || other.type == type; };
    const float rounding = one.type == other.type      ? 0
                           : either(ElementType::Bf16) ? 0x1p-8F
                           : either(ElementType::F16)  ? 0x1p-11F
                                                       : 0x1p-24F;
    constexpr std::int64_t piece = 1 << 20;
    std::vector<float> ours(std::min(piece, one.elements()));
    std::vector<float> theirs(ours.size());
    for (std::int64_t first = 0; first < one.elements(); first += piece) {
        job.check();
        const std::int64_t count = std::min(piece, one.elements() - first);
        readFloats(one, first, count, ours.data());
        readFloats(other, first, count, theirs.data());
        if (!allClose(ours.data(), theirs.data(), count, rounding))
            return false;
    }
    return true;
}

/// A tied matrix or a mask may be in only one of them, so half of the tensors must be in both.
bool sameModel(const Checkpoint& one, const Checkpoint& other, const Job& job)
{
    std::size_t shared = 0;
    for (const auto& [own, others] : {std::pair(&one, &other), {&other, &one}}) {
        for (const auto& [name, tensor] : *own) {
            const StoredTensor* twin = counterpartOf(name, *others);
            if (!twin || (own == &other && one.contains(name)))
                continue;
            // A mask's large negative number does not survive fp16.
            if (isFloat(tensor.type) && isFloat(twin->type) && tensor.elements() > 1 &&
                !sameValues(tensor, *twin, job))
                return false;
            ++shared;
        }
    }
    return 2 * shared >= std::min(one.size(), other.size());
}

} // namespace

void checkOnlyOneModel(const std::filesystem::path& folder, const std::string& first,
                       const Checkpoint& chosen, const Job& job)
{
    checkNoBrokenShards(folder);
    for (const std::string& name : completeWeightSets(folder)) {
        Checkpoint other;
        try {
            std::vector<std::string> notes;
            other = name == first ? Checkpoint() : openCheckpoint(folder / name, filesIn(folder), notes);
        } catch (const Error&) {
            continue; // it is no model
        }
        const std::string ours = stampOf(chosen);
        const std::string theirs = stampOf(other);
        const bool stamped = !ours.empty() && !theirs.empty();
        const bool isProfile = other.contains("sequence_pairs");
        if (other.empty() || isProfile || (stamped && recall("copies", ours + theirs)))
            continue;
        if (!sameModel(chosen, other, job))
            fail("{}: it holds two sets of weights that differ, {} and {}. Give the path of the one to read.",
                 folder.string(), first, name);
        if (stamped)
            remember("copies", ours + theirs, name);
    }
}

} // namespace ga
