// What `auto` and `cuda` do with a GPU that is short of memory or faulty. The libtorch path on the CPU stands
// in.
#include "core/model/torch_plugin.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/paths.h"

using namespace ga;
using namespace ga::test;

namespace {

struct Card {
    std::uint64_t freeBytes = 80'000'000'000;
    int attentionsLeft = 1'000'000; ///< before it runs out of memory
    int uploads = 0;                ///< of weights
    int largestBatch = 0;           ///< in rows
    bool roundsAlways = false;      ///< as under TF32
    bool roundsSums = false;        ///< in bf16
};

class RoundedSums : public Linear {
public:
    explicit RoundedSums(std::unique_ptr<Linear> inner) : m_inner(std::move(inner)) {}

    void apply(const Matrix& in, const Matrix& out, const Finish& finish) const override
    {
        m_inner->apply(in, out, finish);
        for (float& value : std::span(out.data, out.size()))
            value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xFFFF0000);
    }

private:
    std::unique_ptr<Linear> m_inner;
};

class StandIn : public Backend {
public:
    StandIn(Card& card, Precision precision)
        : m_card(card),
          m_inner(makeTorchBackend(Device::Reference, card.roundsAlways ? Precision::Bf16 : precision))
    {
    }

    std::string name() const override { return "cuda"; }
    Precision precision() const override { return m_inner->precision(); }
    std::optional<std::uint64_t> freeBytes() const override { return m_card.freeBytes; }

    AttentionSums attend(const AttentionTask& task, const Job& job) const override
    {
        if (m_card.attentionsLeft-- <= 0)
            throw std::runtime_error("CUDA out of memory.\nframe #0");
        return m_inner->attend(task, job);
    }

    bool isFinite(const Matrix& in) const override
    {
        m_card.largestBatch = std::max(m_card.largestBatch, in.rows);
        return m_inner->isFinite(in);
    }

    std::unique_ptr<Linear> prepare(const LinearWeights& weights) const override
    {
        ++m_card.uploads;
        return m_card.roundsSums && precision() == Precision::Bf16
                   ? std::make_unique<RoundedSums>(m_inner->prepare(weights))
                   : m_inner->prepare(weights);
    }

    Buffer allocate(int rows, int columns) const override { return m_inner->allocate(rows, columns); }
    void upload(const float* values, const Matrix& out) const override { m_inner->upload(values, out); }
    void download(const Matrix& in, float* values) const override { m_inner->download(in, values); }
    void normalise(const Norm& norm, const Matrix& in, const Matrix& out, Combine combine) const override
    {
        m_inner->normalise(norm, in, out, combine);
    }
    void clamp(const Matrix& values, float limit) const override { m_inner->clamp(values, limit); }
    void multiply(const Matrix& values, const Matrix& factors) const override
    {
        m_inner->multiply(values, factors);
    }
    void rotate(const Matrix& values, int headSize, int first, const Matrix& table,
                bool adjacentPairs) const override
    {
        m_inner->rotate(values, headSize, first, table, adjacentPairs);
    }
    void join(const Matrix& own, const Matrix& common, const Matrix& out) const override
    {
        m_inner->join(own, common, out);
    }
    void convolve(const Filter& filter, const Matrix& in, const Matrix& out) const override
    {
        m_inner->convolve(filter, in, out);
    }
    void recur(const RecurrenceTask& task, const Job& job) const override { m_inner->recur(task, job); }
    void gather(const Matrix& in, std::span<const int> rows, const Matrix& out) const override
    {
        m_inner->gather(in, rows, out);
    }
    void scatter(const Matrix& in, std::span<const int> rows, std::span<const float> shares,
                 const Matrix& out) const override
    {
        m_inner->scatter(in, rows, shares, out);
    }

private:
    Card& m_card;
    std::unique_ptr<Backend> m_inner;
};

struct Ran {
    std::string device;
    std::vector<std::string> notes;
    std::vector<std::vector<double>> entropies; ///< by layer, in the order in which they came
};

Ran runOn(Card& card, const EngineOptions& options)
{
    const std::filesystem::path folder = oracleFolder("families") / "llama";
    Model model(readConfig(folder), openCheckpoint(folder), options, 1,
                [&](Precision precision) { return std::make_unique<StandIn>(card, precision); });
    const Input input = oracleInput(folder);
    Ran ran{.entropies = std::vector<std::vector<double>>(model.facts().layers)};
    Pass pass{.onAttention = [&](int layer, int /*sequence*/, const AttentionSums& sums) {
        ran.entropies[layer].push_back(sums.entropy.back());
    }};
    for (int copy = 0; copy < 20; ++copy)
        pass.sequences.push_back({std::span(input.ids).subspan(copy, 100)});
    model.run(pass);
    ran.device = model.device();
    ran.notes = model.notes();
    return ran;
}

bool agree(const Ran& one, const Ran& other)
{
    return std::ranges::equal(one.entropies, other.entropies, [](const auto& ours, const auto& theirs) {
        return std::ranges::equal(ours, theirs, [](double a, double b) { return std::abs(a - b) < 1e-4; });
    });
}

} // namespace

class TestGpu : public QObject {
    Q_OBJECT

    Card m_sound;
    const Ran m_onCpu = runOn(m_sound, {Device::Cpu});

private slots:
    void aSoundOneIsTaken()
    {
        const Ran ran = runOn(m_sound, {});
        QVERIFY(ran.device == "cuda" && ran.notes.empty() && agree(ran, m_onCpu));
        QCOMPARE(runOn(m_sound, {.precision = Precision::Bf16}).device, "cuda");
    }

    void weightsGoUpOnceForAllPasses()
    {
        const std::filesystem::path folder = oracleFolder("families") / "mixtral";
        Model model(readConfig(folder), openCheckpoint(folder), {}, 1,
                    [&](Precision precision) { return std::make_unique<StandIn>(m_sound, precision); });
        const Input input = oracleInput(folder);
        const std::vector<float> first = allLogits(model, input);
        m_sound.uploads = 0;
        QCOMPARE(allLogits(model, input), first);
        QCOMPARE(m_sound.uploads, 0);
    }

    void theBatchIsSplitByItsOwnMemory()
    {
        // Bisects for the least memory with which it still runs.
        std::uint64_t low = 0;
        std::uint64_t high = 4'000'000'000;
        while (high - low > 100'000) {
            Card card{(low + high) / 2};
            (runOn(card, {}).device == "cuda" ? high : low) = card.freeBytes;
        }
        Card tight{high};
        QVERIFY(agree(runOn(tight, {}), m_onCpu));
        QCOMPARE_LE(tight.largestBatch, 500);
        Card small{low};
        QVERIFY(mentions(runOn(small, {}).notes, "does not fit in its"));
        VERIFY_ERROR(runOn(small, {Device::Cuda}), "does not fit in its");
    }

    void theCpuFinishesWhatItCouldNot()
    {
        Card card{.attentionsLeft = 30};
        const Ran ran = runOn(card, {});
        QVERIFY(ran.device == "cpu" && agree(ran, m_onCpu));
        QCOMPARE(ran.notes,
                 std::vector<std::string>{"The GPU could not be used, so the CPU was: CUDA out of memory."});
        card.attentionsLeft = 30;
        VERIFY_ERROR(runOn(card, {Device::Cuda}), "run on the CPU instead: CUDA out of memory.");
    }

    void oneThatRoundsIsNeverUsed()
    {
        Card tf32{.roundsAlways = true};
        QVERIFY(mentions(runOn(tf32, {}).notes, "its matrix product differs from the CPU's."));
        VERIFY_ERROR(runOn(tf32, {Device::Cuda}), "its matrix product differs");
        Card coarse{.roundsSums = true};
        VERIFY_ERROR(runOn(coarse, {Device::Cuda, Precision::Bf16}), "rounds the sums");
    }

    void noneIsPassedOverWithoutAWord()
    {
        std::vector<std::string> notes;
        QCOMPARE(makeBackend({}, notes, [](Precision) { return nullptr; })->name(), "cpu");
        QVERIFY(notes.empty());
        const auto broken = [](Precision) -> std::unique_ptr<Backend> {
            throw std::runtime_error("no kernel\ntrace");
        };
        QCOMPARE(makeBackend({}, notes, broken)->name(), "cpu");
        QVERIFY(notes.at(0).ends_with("so the CPU was: no kernel"));
    }
};

QTEST_GUILESS_MAIN(TestGpu)
#include "test_gpu.moc"
