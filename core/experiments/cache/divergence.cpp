#include "core/experiments/cache/divergence.h"

#include "core/corpus/sequences.h"
#include "core/decay/jackknife.h"
#include "core/experiments/cache/rounding.h"
#include "core/experiments/common/timing.h"

namespace ga {
namespace {

constexpr int sampleTokens = 384;
constexpr int mostBands = 6;
constexpr int passages = 4;

/// Recall is tested on copies of half of the sequences.
int plantedAmong(int sequences)
{
    return (sequences + 1) / 2;
}

double meanDivergence(const std::vector<NextToken>& answers)
{
    double sum = 0;
    for (const NextToken& answer : answers)
        sum += answer.divergence;
    return sum / static_cast<double>(answers.size());
}

/// The layers that cache, in at most `mostBands` runs of about as many each.
std::vector<LayerBand> bandsOf(const ModelFacts& model, int first, int last)
{
    std::vector<int> layers;
    for (int layer = first; layer <= last; ++layer) {
        if (model.layerFacts[layer].kvHeads > 0)
            layers.push_back(layer);
    }
    const std::size_t count = std::min<std::size_t>(layers.size(), mostBands);
    std::vector<LayerBand> bands(count);
    for (std::size_t band = 0; band < count; ++band)
        bands[band] = {layers[band * layers.size() / count], layers[(band + 1) * layers.size() / count - 1]};
    return bands;
}

} // namespace

CacheTest::CacheTest(Model& model, ModelSource& source, const Architecture& architecture, Input text,
                     int keptFirst, const Job& job)
    : m_model(model), m_architecture(architecture),
      m_reservedBytes(source.streamBytes() + sizeof(float) * text.ids.size() * model.facts().hiddenSize / 2),
      m_text(std::move(text)),
      m_planted(partOf(m_text, 0, plantedAmong(m_text.sequences)), {m_text.length, keptFirst, passages, 0.3},
                model.facts(), source, m_text.seed, job)
{
    auto [answers, recall] = run({.store = roundTrip({"f16", "f16"}, architecture, false)}, job);
    m_sample = std::move(answers.back());
    answers.pop_back();
    m_full = std::move(answers);
    m_fullRecall = recall;
}

int CacheTest::sampleLength() const
{
    return std::min(sampleTokens, m_text.length);
}

Sequence CacheTest::sequenceOf(int index, int first, int end, const std::vector<NextToken>* against) const
{
    Sequence sequence{std::span(m_text.ids).subspan(static_cast<std::size_t>(index) * m_text.length, end)};
    for (int position = first; position + 1 < end; ++position)
        sequence.logitRequests.push_back({position, {}, against ? &(*against)[position - first] : nullptr});
    return sequence;
}

std::pair<NextTokens, double> CacheTest::run(const Intervention& cache, const Job& job) const
{
    const bool isFull = m_full.empty();
    Pass pass{.reservedBytes = m_reservedBytes, .keepsStates = isFull};
    for (int index = 0; index < m_text.sequences; ++index)
        pass.sequences.push_back(
            sequenceOf(index, m_text.length / 2, m_text.length, isFull ? nullptr : &m_full[index]));
    if (isFull)
        pass.sequences.push_back(sequenceOf(0, sampleLength() / 2, sampleLength(), nullptr));
    const auto plain = std::ssize(pass.sequences);
    std::ranges::move(m_planted.sequences(), std::back_inserter(pass.sequences));
    for (Sequence& sequence : pass.sequences)
        sequence.intervention = &cache;
    NextTokens answers = m_model.run(pass, job);
    std::vector<double> recalls;
    for (const std::vector<double>& shares : m_planted.recall({answers.begin() + plain, answers.end()}))
        recalls.push_back(meanOf(shares));
    answers.resize(plain);
    return {std::move(answers), meanOf(recalls)};
}

CacheRow CacheTest::measure(const Intervention& cache, const Job& job) const
{
    const auto [answers, recall] = run(cache, job);
    std::vector<double> divergences, same;
    for (std::size_t index = 0; index < answers.size(); ++index) {
        divergences.push_back(meanDivergence(answers[index]));
        for (std::size_t at = 0; at < answers[index].size(); ++at)
            same.push_back(answers[index][at].likeliest == m_full[index][at].likeliest ? 1 : 0);
    }
    // On a log scale, as a divergence is above 0 and varies by factors.
    const double kl = meanOf(divergences);
    const double factor = kl > 0 ? std::exp(meanInterval(divergences).width() / 2 / kl) : noValue;
    return {.kl = kl, .klCi = {kl / factor, kl * factor}, .sameTop = meanOf(same), .recall = recall};
}

std::vector<double> CacheTest::sampleDivergences(const std::vector<Intervention>& caches,
                                                 const Job& job) const
{
    Pass pass{.reservedBytes = m_reservedBytes};
    for (const Intervention& cache : caches) {
        pass.sequences.push_back(sequenceOf(0, sampleLength() / 2, sampleLength(), &m_sample));
        pass.sequences.back().intervention = &cache;
    }
    std::vector<double> divergences;
    std::ranges::transform(m_model.run(pass, job), std::back_inserter(divergences), meanDivergence);
    return divergences;
}

Sensitivity CacheTest::sensitivity(bool rotation, const Job& job) const
{
    const ModelFacts& model = m_architecture.facts;
    const CacheTypes coarse{"q4_0", "q4_0"};
    if (!obstacleTo(coarse, m_architecture).empty())
        return {};
    // It measures `others` in the same pass, and gives their divergences.
    const auto measureBands = [&](std::vector<LayerBand>& bands, std::vector<Intervention> others,
                                  const Job& step) {
        const std::size_t count = others.size();
        for (const LayerBand& band : bands)
            others.push_back({.store = roundTrip(coarse, m_architecture, rotation, band.first, band.last)});
        std::vector<double> divergences = sampleDivergences(others, step);
        for (std::size_t band = 0; band < bands.size(); ++band)
            bands[band].kl = divergences[count + band];
        divergences.resize(count);
        return divergences;
    };
    std::vector<Intervention> halves;
    for (const CacheTypes& half : {CacheTypes{coarse.keys, "f16"}, CacheTypes{"f16", coarse.values}}) {
        if (obstacleTo(half, m_architecture).empty())
            halves.push_back({.store = roundTrip(half, m_architecture, rotation)});
    }
    Sensitivity found{.layers = bandsOf(model, 0, model.layers - 1)};
    if (const std::vector<double> both = measureBands(found.layers, halves, job.step(0, 0.7));
        both.size() == 2) {
        found.keys = both[0];
        found.values = both[1];
    }
    // A band that costs more than all the others together is split, since one layer is often the cause.
    double total = 0;
    for (const LayerBand& band : found.layers)
        total += band.kl;
    const auto worst = std::ranges::max_element(found.layers, {}, &LayerBand::kl);
    if (worst->kl > total / 2 && worst->first < worst->last) {
        std::vector<LayerBand> parts = bandsOf(model, worst->first, worst->last);
        measureBands(parts, {}, job.step(0.7, 1));
        found.layers.insert(found.layers.erase(worst), parts.begin(), parts.end());
    }
    return found;
}

double CacheTest::seconds(const Timing& timing, InputShape shape)
{
    return timing.pass(shape, shape.length) + timing.pass({shape.length, plantedAmong(shape.sequences)}, 1);
}

double CacheTest::sensitivitySeconds(const Timing& timing, InputShape shape)
{
    const int length = std::min(sampleTokens, shape.length);
    return timing.pass({length, mostBands + 2}, length);
}

} // namespace ga
