#include "core/experiments/context/trials.h"

#include "core/base/error.h"
#include "core/experiments/common/stored.h"
#include "core/io/memo.h"
#include "core/io/version.h"
#include "core/model/families/families.h"

namespace ga {
namespace {

constexpr std::string_view trialMemos = "context";

std::vector<double> sharesIn(const JsonView& list, std::size_t count)
{
    std::vector<double> shares;
    for (const JsonView& item : stored::itemsOf(list, count, count))
        shares.push_back(stored::share(item));
    return shares;
}

} // namespace

Trials::Trials(Model& model, ModelSource& source, const Haystacks& haystacks, const Job& job)
    : m_model(model), m_source(source), m_haystacks(haystacks)
{
    // A stream's fingerprint would take a download of its own. A whole model's commit says as much.
    const bool pinned = source.streams() && !source.commit().empty() && source.identitySoFar().base.empty();
    m_key = formatted("{} {} {} {} {}", programVersion(),
                      pinned ? source.name() + '@' + source.commit() : source.identity(job).fingerprint,
                      toJsonText(source.config().value), model.precision(), haystacks.digest());
}

std::string Trials::keyOf(const Stretch& stretch, int length) const
{
    return formatted("{} {}:{} {}", m_key, stretch.kind, stretch.factor, length);
}

std::vector<Trial> Trials::recalled(const Stretch& stretch, int length) const
try {
    const json::value memo = parseJson(recall(trialMemos, keyOf(stretch, length)).value_or("[]"), trialMemos);
    std::vector<Trial> trials;
    for (const JsonView& view : JsonView(memo, "a memo").items()) {
        const bool readHeads = stretch.kind.empty() && std::ssize(trials) < withHeads;
        trials.push_back({sharesIn(view["lookups"], Haystack::facts),
                          sharesIn(view["copies"], Haystack::passages), view["loss"].finite(),
                          sharesIn(view["retrieval"], readHeads ? headCount(m_model.facts()) : 0)});
    }
    return trials;
} catch (const Error&) {
    return {};
}

void Trials::extend(std::vector<Trial>& trials, const Stretch& stretch, int length, int count, const Job& job)
{
    const ModelFacts& facts = m_model.facts();
    Intervention change;
    if (!stretch.kind.empty())
        change.rotary =
            stretched(describeModel(m_source.config()).rotaries.at(0), stretch, facts.contextLimit);
    std::vector<Haystack> haystacks(count);
    std::vector<std::vector<double>> retrieval(count);
    Pass pass{.reservedBytes = m_source.streamBytes()};
    for (int place = 0; place < count; ++place) {
        const int index = static_cast<int>(trials.size()) + place;
        haystacks[place] = m_haystacks.make(length, index);
        pass.sequences.push_back(sequenceOf(haystacks[place], stretch.kind.empty() && index < withHeads));
        pass.sequences.back().intervention = &change;
    }
    pass.onAttention = [&](int /*layer*/, int sequence, const AttentionSums& sums) {
        const std::size_t taps = pass.sequences[sequence].taps.size();
        for (std::size_t first = 0; first < sums.taps.size(); first += taps) {
            double sum = 0;
            for (const float weight : std::span(sums.taps).subspan(first, taps))
                sum += weight;
            retrieval[sequence].push_back(stored::rounded(sum / static_cast<double>(taps), 4));
        }
    };
    const NextTokens answers = m_model.run(pass, job);
    for (int place = 0; place < count; ++place)
        trials.emplace_back(scoreOf(haystacks[place], answers[place])).retrieval =
            std::move(retrieval[place]);

    json::array memo;
    for (const Trial& trial : trials)
        memo.emplace_back(json::object{{"lookups", stored::listJson(trial.lookups)},
                                       {"copies", stored::listJson(trial.copies)},
                                       {"loss", trial.loss},
                                       {"retrieval", stored::listJson(trial.retrieval)}});
    remember(trialMemos, keyOf(stretch, length), toJsonText(memo));
}

} // namespace ga
