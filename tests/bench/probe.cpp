// The benchmark's measurements that no command makes. Each prints JSON.
//   bench-probe flops MODEL SEQUENCES LENGTH   the useful work of a profile
//   bench-probe rounds MODEL [one]   seconds to the first whole field and to the end, and the rounds
//   bench-probe rate [bf16]   oneDNN's product rate, in FLOP/s
//   bench-probe refit HOW     seconds to refit 32 × 32 heads on "bins" or "every distance", a drag's median
//   bench-probe cancel MODEL  seconds from a cancel to the end of the run, the worst of several
#include "core/base/error.h"
#include "core/library/library.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"
#include "core/model/pass.h"
#include "core/profile/analysis.h"
#include "core/profile/pipeline.h"
#include "core/profile/role_scorer.h"
#include "core/source/model_source.h"
#include "tests/support/synthetic.h"

#include <oneapi/dnnl/dnnl.hpp>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <thread>

namespace {

using namespace ga;

template <typename Work>
double secondsOf(const Work& work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double productRate(dnnl::memory::data_type type)
{
    using Layout = dnnl::memory::format_tag;
    constexpr auto fp32 = dnnl::memory::data_type::f32;
    constexpr int rows = 2048;
    constexpr int inputs = 768;
    constexpr int outputs = 3072;
    const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    dnnl::stream stream(engine);
    const dnnl::matmul::primitive_desc plan(engine, {{rows, inputs}, type, Layout::ab},
                                            {{inputs, outputs}, type, Layout::any},
                                            {{rows, outputs}, fp32, Layout::ab});
    const auto filled = [&](const dnnl::memory::desc& form) {
        dnnl::memory memory(form, engine);
        std::fill_n(static_cast<float*>(memory.get_data_handle()), form.get_size() / sizeof(float), 0.37F);
        return memory;
    };
    const std::unordered_map<int, dnnl::memory> arguments = {{DNNL_ARG_SRC, filled(plan.src_desc())},
                                                             {DNNL_ARG_WEIGHTS, filled(plan.weights_desc())},
                                                             {DNNL_ARG_DST, filled(plan.dst_desc())}};
    const dnnl::matmul product(plan);
    double best = INFINITY;
    for (int round = 0; round < 10; ++round) {
        best = std::min(best, secondsOf([&] {
                            product.execute(stream, arguments);
                            stream.wait();
                        }));
    }
    return 2.0 * rows * inputs * outputs / best;
}

double refitSeconds(Sampling sampling)
{
    const Analyzer analyzer(std::make_shared<Profile>(test::syntheticProfile({.layers = 32, .heads = 32})));
    std::vector<double> times;
    times.reserve(51);
    for (int step = 0; step < 51; ++step)
        times.push_back(secondsOf([&] { analyzer.fit({Range{2 + step, 2000 - 7 * step}, sampling}); }));
    std::ranges::sort(times);
    return times[times.size() / 2];
}

/// A thousand profiles of different models that share a name, as a trainer's outputs do.
double writeProfiles(const std::filesystem::path& folder)
{
    constexpr int count = 1000;
    for (int run = 0; run < count; ++run)
        addToLibrary(test::syntheticProfile({.name = "final",
                                             .layers = 2,
                                             .heads = 4,
                                             .seed = std::uint64_t(run),
                                             .source = formatted("/runs/{}/final", run),
                                             .fingerprint = formatted("{:032x}", run)}),
                     folder);
    return count;
}

/// Of the sequences, those for the roles, and the logits of the loss.
double usefulFlops(const std::string& model, int sequences, int length)
{
    const Architecture architecture = describeModel(ModelSource({model}, {}, Need::Config).config());
    const ModelFacts& facts = architecture.facts;
    const Input input{.ids = std::vector<std::int32_t>(std::size_t{1} * sequences * length)};
    const InputShape roles = repeatsFor(facts, usualRoleSequences(input));
    return profileFlops(architecture, {length, sequences}) +
           profileFlops(architecture, {roles.length, roles.sequences}) +
           2.0 * lossSample * facts.vocabulary * facts.hiddenSize;
}

/// When the window would have every layer, and when the run ends.
std::string roundSeconds(const std::string& model, bool inRounds)
{
    const auto start = std::chrono::steady_clock::now();
    const auto sinceStart = [&] {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    double field = 0;
    int rounds = 1;
    profileModel(
        {.model = {model}, .input = {.kind = InputKind::Random}, .engine = {Device::Cpu}}, {},
        [&](const Profile& /*soFar*/) { field = sinceStart(); },
        inRounds ? RoundCallback([&](const Profile& /*soFar*/) { ++rounds; }) : nullptr);
    return formatted("[{}, {}, {}]", field, sinceStart(), rounds);
}

double cancelSeconds(const std::string& model)
{
    const ProfileRequest request{.model = {model}, .input = {.kind = InputKind::Random}};
    double worst = 0;
    for (const int wait : {200, 900, 1900, 3100, 4300, 5600}) {
        std::jthread run([&](const std::stop_token& stop) {
            try {
                profileModel(request, {stop});
            } catch (const Cancelled&) {
                return;
            }
        });
        std::this_thread::sleep_for(std::chrono::milliseconds(wait));
        worst = std::max(worst, secondsOf([&] { run = {}; }));
    }
    return worst;
}

} // namespace

int main(int argc, char** argv)
try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    using Type = dnnl::memory::data_type;
    const std::string& mode = arguments.at(0);
    if (mode == "rounds") {
        std::cout << roundSeconds(arguments.at(1), arguments.size() == 2) << '\n';
        return 0;
    }
    std::cout << (mode == "flops"
                      ? usefulFlops(arguments.at(1), std::stoi(arguments.at(2)), std::stoi(arguments.at(3)))
                  : mode == "rate"     ? productRate(arguments.size() > 1 ? Type::bf16 : Type::f32)
                  : mode == "profiles" ? writeProfiles(arguments.at(1))
                  : mode == "refit"
                      ? refitSeconds(arguments.at(1) == "bins" ? Sampling::Binned : Sampling::EveryDistance)
                      : cancelSeconds(arguments.at(1)))
              << '\n';
    return 0;
} catch (const std::exception& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return 1;
}
