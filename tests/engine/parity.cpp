// engine-parity FOLDER: holds the CPU kernels to transformers' answers for every family in
// build/oracle/families.

#include "core/attention/cpu/kernel.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/checkpoint/folder.h"
#include "core/checkpoint/safetensors.h"
#include "core/model/model.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <numeric>

namespace {

using namespace ga;
namespace fs = std::filesystem;

constexpr int sequences = 2;

struct Answers {
    std::vector<float> curves, logits;
};

/// Adds one sequence's means by distance, as docs/method.md defines them.
void addCurves(const AttentionSums& sums, int inner, std::vector<float>& curves)
{
    curves.resize(sums.distance.size());
    const auto pairs = [&](int first, int last) {
        return std::max<std::ptrdiff_t>(1,
                                        last - first + 1 - std::ranges::count_if(sums.sinkKeys, [&](int key) {
                                            return key >= first && key <= last;
                                        }));
    };
    for (std::size_t at = 0; at < curves.size(); ++at) {
        const auto distance = static_cast<int>(at % inner);
        const auto before = static_cast<double>(pairs(1, inner - distance));
        const auto after = static_cast<double>(pairs(1 + distance, inner));
        const double mean = sums.behind.empty() ? sums.distance[at] / before
                                                : (sums.behind[at] / before + sums.ahead[at] / after) / 2;
        curves[at] += static_cast<float>(mean / sequences);
    }
}

Answers answersOf(const fs::path& folder, Precision precision)
{
    Model model(readConfig(folder), openCheckpoint(folder), {Device::Cpu, precision});
    std::ifstream file(folder / "ids.txt");
    const std::vector<std::int32_t> ids(std::istream_iterator<std::int32_t>(file), {});
    const int length = static_cast<int>(ids.size()) / sequences;
    std::vector<std::int32_t> vocabulary(model.facts().vocabulary);
    std::iota(vocabulary.begin(), vocabulary.end(), 0);

    std::map<int, std::vector<float>> curves;
    Pass pass{.findsSinks = true, .findsGlances = true};
    pass.onAttention = [&](int layer, int /*sequence*/, const AttentionSums& sums) {
        addCurves(sums, length - (model.facts().encoder ? 2 : 1), curves[layer]);
    };
    for (std::size_t first = 0; first < ids.size(); first += length) {
        Sequence& sequence = pass.sequences.emplace_back(std::span(ids).subspan(first, length));
        for (int position = 0; model.canPredict() && position < length; ++position)
            sequence.logitRequests.push_back({position, vocabulary});
    }
    Answers answers;
    for (const std::vector<NextToken>& sequence : model.run(pass)) {
        for (const NextToken& next : sequence)
            std::ranges::copy(next.logits, std::back_inserter(answers.logits));
    }
    for (const auto& [layer, own] : curves)
        std::ranges::copy(own, std::back_inserter(answers.curves));
    return answers;
}

/// The largest difference, as a share of `scale` or else of each value itself.
double errorOf(const std::vector<float>& ours, const std::vector<float>& theirs, double scale = 0)
{
    double worst = ours.size() == theirs.size() ? 0 : INFINITY;
    for (std::size_t at = 0; at < std::min(ours.size(), theirs.size()); ++at) {
        const double excess = std::abs(ours[at] - theirs[at]) - 1e-9;
        worst = std::isnan(excess)
                    ? INFINITY
                    : std::max(worst, excess > 0 ? excess / (scale > 0 ? scale : theirs[at]) : 0);
    }
    return worst;
}

bool holds(const fs::path& folder, Precision precision, double tolerance)
{
    const Answers ours = answersOf(folder, precision);
    const std::string bytes = readFile(folder / "curves.bin", limits::importBytes);
    std::vector<float> curves(bytes.size() / sizeof(float));
    std::memcpy(curves.data(), bytes.data(), bytes.size());
    const double curveError =
        errorOf(ours.curves, curves, precision == Precision::Fp32 ? 0 : std::ranges::max(curves));
    double logitError = 0;
    if (const auto outputs = openSafetensors(folder / "outputs.dat").tensors; outputs.contains("logits")) {
        const std::vector<float> logits = readFloats(outputs.at("logits"));
        logitError =
            errorOf(ours.logits, logits, std::max(std::ranges::max(logits), -std::ranges::min(logits)));
    }
    const bool good = std::max(curveError, logitError) <= tolerance;
    std::cout << formatted("{} {} in {}: curves {:.1e}, logits {:.1e}\n", good ? "ok  " : "FAIL",
                           folder.filename().string(), nameOf(precision), curveError, logitError);
    return good;
}

} // namespace

int main(int argc, char** argv)
try {
    if (argc != 2)
        fail("the usage is: engine-parity FOLDER");
    std::cout << "The kernels are those for " << vectorTargets()[0] << ".\n";
    int failures = holds(fs::path(argv[1]) / "llama", Precision::Int8, 0.1) ? 0 : 1;
    for (const fs::directory_entry& entry : fs::directory_iterator(argv[1])) {
        if (exists(entry.path() / "curves.bin") && !holds(entry.path(), Precision::Fp32, 1e-4))
            ++failures;
    }
    std::cout << failures << " failed.\n";
    return failures == 0 ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return 1;
}
