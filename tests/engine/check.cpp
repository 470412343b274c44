// engine-check FOLDER LENGTH SEQUENCES: runs a model on the best device and on the CPU reference, times both,
// and fails if their attention differs.
#include "core/base/error.h"
#include "core/base/random.h"
#include "core/model/model.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>

namespace {

using namespace ga;

/// Every head's sums by distance, on seeded random tokens.
std::vector<double> measure(const std::string& folder, Device device, int length, int sequences)
{
    Model model(readConfig(folder), openCheckpoint(folder), {device});
    Random random(0);
    std::vector<std::int32_t> ids(static_cast<std::size_t>(length) * sequences);
    std::ranges::generate(ids, [&] { return random.below(model.facts().vocabulary); });
    Pass pass;
    for (std::size_t first = 0; first < ids.size(); first += length)
        pass.sequences.push_back({std::span(ids).subspan(first, length)});
    std::vector<double> sums;
    pass.onAttention = [&](int /*layer*/, int /*sequence*/, const AttentionSums& own) {
        sums.insert(sums.end(), own.distance.begin(), own.distance.end());
    };
    const auto start = std::chrono::steady_clock::now();
    model.run(pass);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::cout << model.device() << ": " << taken.count() << " s\n";
    return sums;
}

} // namespace

int main(int argc, char** argv)
try {
    if (argc != 4)
        fail("the usage is: engine-check FOLDER LENGTH SEQUENCES");
    const auto run = [&](Device device) {
        return measure(argv[1], device, std::stoi(argv[2]), std::stoi(argv[3]));
    };
    const std::vector<double> ours = run(Device::Auto);
    const std::vector<double> reference = run(Device::Reference);
    const Model chosen(readConfig(argv[1]), openCheckpoint(argv[1]), {});
    for (const std::string& note : chosen.notes())
        std::cout << note << '\n';
    if (chosen.device() != "cuda")
        std::cout << "No CUDA device was used, so the reference is only compared with itself.\n";
    double worst = 0;
    for (std::size_t at = 0; at < ours.size(); ++at)
        worst = std::max(worst, std::abs(ours[at] - reference[at]) / (reference[at] + 1e-6));
    std::cout << "largest relative difference: " << worst << '\n';
    return worst <= 1e-3 ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return 1;
}
