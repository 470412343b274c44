#include "core/experiments/context/context.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/decay/jackknife.h"
#include "core/experiments/common/table.h"
#include "core/experiments/common/timing.h"
#include "core/experiments/context/scores.h"
#include "core/experiments/context/trials.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"

#include <QElapsedTimer>

#include <bit>

namespace ga {
namespace {

constexpr int passTokens = 8192;
constexpr int askedPositions = 160;

/// How many haystacks a length gets: the least, and more while it is undecided.
struct Effort {
    int least = 0;
    int most = 0;
};

Effort effortAt(int length, const InputRequest& input)
{
    if (input.sequences)
        return {*input.sequences, *input.sequences};
    const bool quick = input.preset == Preset::Quick;
    const int tokens = quick ? 6144 : input.preset == Preset::Standard ? 24'576 : 131'072;
    const int least = quick ? 2 : 4;
    const int most = std::max(least, tokens / length);
    return {std::max(least, most / 3), most};
}

int askedLength(const ContextRequest& request)
{
    return request.maxLength > 0 ? request.maxLength : request.profile.input.length.value_or(0);
}

/// Doubling, and then the longest.
std::vector<int> ladder(int shortest, int longest)
{
    std::vector<int> lengths{shortest};
    while (lengths.back() < longest)
        lengths.push_back(2.3 * lengths.back() < longest ? 2 * lengths.back() : longest);
    return lengths;
}

void checkStretches(const std::vector<Stretch>& stretches, const ModelFacts& model)
{
    if (stretches.empty())
        return;
    if (!model.theta || model.contextLimit == 0)
        fail("only rotary positions with a known training length can be scaled, and this model has none.");
    if (!model.rotaryScaling.empty())
        fail("this model's positions are scaled already ({}), and a runtime would replace that scaling. "
             "Measure it as "
             "it is.",
             model.rotaryScaling);
}

/// The longest length to try. One that was asked for and cannot be had is refused; any other is cut.
int longestFor(const ContextRequest& request, const Architecture& architecture,
               std::vector<std::string>& notes)
{
    constexpr int withoutLimit = 8192;
    const ModelFacts& model = architecture.facts;
    const std::vector<Stretch> stretches = parseStretches(request.rope);
    checkStretches(stretches, model);
    if (request.profile.input.preset == Preset::Atlas)
        fail("the atlas preset is a protocol for γ. Choose quick, standard or thorough.");
    if (const int count = request.profile.input.sequences.value_or(1); count < 1 || count > limits::haystacks)
        fail("{} haystacks for each length cannot be used. Choose from 1 to {}.", count, limits::haystacks);
    const int asked = askedLength(request);
    if (model.position == PositionScheme::Learned && asked > model.contextLimit)
        fail("the model has only {} positions, so it cannot read {} tokens.", model.contextLimit, asked);
    double factor = 1;
    for (const Stretch& stretch : stretches)
        factor = std::max(factor, stretch.factor);
    const int wanted =
        asked > 0 ? asked
        : model.contextLimit == 0
            ? withoutLimit
            : static_cast<int>(std::min<double>(model.contextLimit * factor, limits::sequenceLength));
    for (int longest = wanted;; longest /= 2) {
        try {
            planMemory(architecture, {longest, 1, true}, request.profile.engine);
            if (longest < wanted)
                notes.push_back(formatted("Prompts of more than {} tokens would not fit in memory.",
                                          groupedText(longest)));
            return longest;
        } catch (const Error&) {
            if (asked > 0 || longest < 1024)
                throw;
        }
    }
}

/// A stretch is tried as far as it is meant to go, unless the user set the length.
int longestUnder(const Stretch& stretch, int longest, const ContextRequest& request, const ModelFacts& model)
{
    if (stretch.kind.empty() || askedLength(request) > 0)
        return longest;
    return static_cast<int>(std::min<double>(longest, model.contextLimit * stretch.factor));
}

std::vector<Stretch> withUnscaled(const ContextRequest& request)
{
    std::vector<Stretch> stretches = parseStretches(request.rope);
    stretches.emplace(stretches.begin());
    return stretches;
}

/// Goes up the lengths of one curve after another, for as long as there is time.
class Climb {
public:
    Climb(const ContextRequest& request, const Architecture& architecture, Trials trials,
          ContextResult& result)
        : m_request(request), m_architecture(architecture), m_trials(std::move(trials)), m_result(result)
    {
        m_clock.start();
    }

    void addCurve(const Stretch& stretch, const std::vector<int>& lengths, const Job& job)
    {
        m_result.curves.push_back({stretch});
        for (std::size_t step = 0; step < lengths.size(); ++step) {
            const auto count = static_cast<double>(lengths.size());
            const std::string label =
                formatted("{}{} tokens: ", stretch.kind.empty() ? "" : nameOf(stretch) + ", ",
                          groupedText(lengths[step]));
            const double done = static_cast<double>(step) / count;
            if (!addLength(lengths[step], job.step(done, done + 1 / count, label)))
                break;
            const AtLength& point = m_result.curves.back().lengths.back();
            job.step(0, 1, label)
                .tell(formatted("look-up {:.0f}%, copying {:.0f}%, loss {:.2f}", 100 * point.lookup.rate,
                                100 * point.copy.rate, point.loss));
            if (isGone(m_result, point))
                break;
        }
        if (m_result.curves.back().lengths.empty())
            m_result.curves.pop_back();
    }

    /// Each head's mean score over the unscaled model's useful lengths.
    std::vector<RetrievingHead> heads() const
    {
        const int useful = std::max(m_result.useful(m_result.curves[0]), m_result.baseline().length);
        std::vector<RetrievingHead> heads;
        for (const AttentionLayer& layer : attentionLayers(m_architecture.facts)) {
            for (int head = 0; head < layer.heads; ++head) {
                std::vector<double> scores;
                for (const auto& [length, retrieval] : m_retrievals) {
                    if (length <= useful)
                        scores.push_back(retrieval[heads.size()]);
                }
                heads.push_back({layer.number, head, meanOf(scores)});
            }
        }
        return heads;
    }

    int reused() const { return m_reused; }

private:
    /// A run always makes one pass, so that repeating it gets somewhere.
    bool hasTimeFor(const Workload& work) const
    {
        const double spent = 1e-3 * static_cast<double>(m_clock.elapsed());
        return m_flops == 0 ||
               spent * (1 + profileFlops(m_architecture, work) / m_flops) <= 60 * m_request.minutes;
    }

    /// Until there are `wanted`, or the time is up.
    void fill(std::vector<Trial>& trials, int wanted, int length, const Job& job)
    {
        while (std::ssize(trials) < wanted && m_result.finished) {
            const auto done = static_cast<int>(trials.size());
            const Workload work{length, std::clamp(passTokens / length, 1, wanted - done)};
            m_result.finished = hasTimeFor(work);
            if (!m_result.finished)
                return;
            m_trials.extend(trials, m_result.curves.back().stretch, length, work.sequences,
                            job.step(1.0 * done / wanted, 1.0 * (done + work.sequences) / wanted));
            m_flops += profileFlops(m_architecture, work);
        }
    }

    /// False if the time ran out before it had enough haystacks.
    bool addLength(int length, const Job& job)
    {
        ContextCurve& curve = m_result.curves.back();
        const bool isBaseline = m_shortest.empty();
        const Effort effort = effortAt(length, m_request.profile.input);
        std::vector<Trial> trials = m_trials.recalled(curve.stretch, length);
        const auto known = static_cast<int>(trials.size());
        // Everything is held against the shortest length, which is also the cheapest.
        int wanted = curve.lengths.empty() ? effort.most : effort.least;
        fill(trials, wanted, length, job);
        if (std::ssize(trials) < wanted && !isBaseline)
            return false;
        const double lossBefore =
            isBaseline ? 0 : (curve.lengths.empty() ? m_result.baseline() : curve.lengths.back()).loss;
        const std::vector<Trial>& before = curve.lengths.empty() ? m_shortest : m_previous;
        curve.lengths.emplace_back();
        for (;;) {
            const auto used = std::span(trials).first(std::min<std::size_t>(trials.size(), wanted));
            curve.lengths.back() = summaryOf(length, used, before, lossBefore);
            if (std::ssize(used) < wanted || wanted == effort.most || !isUndecided(m_result, curve))
                break;
            wanted = std::min(2 * wanted, effort.most);
            fill(trials, wanted, length, job);
        }
        const int used = curve.lengths.back().haystacks;
        m_reused += std::min(known, used);
        m_previous.assign(trials.begin(), trials.begin() + used);
        if (isBaseline)
            m_shortest = m_previous;
        for (const Trial& trial : m_previous) {
            if (!trial.retrieval.empty())
                m_retrievals.emplace_back(length, trial.retrieval);
        }
        return true;
    }

    const ContextRequest& m_request;
    const Architecture& m_architecture;
    Trials m_trials;
    ContextResult& m_result;
    std::vector<Trial> m_shortest, m_previous;
    std::vector<std::pair<int, std::vector<double>>> m_retrievals; ///< each with its length
    QElapsedTimer m_clock;
    double m_flops = 0; ///< of the passes so far
    int m_reused = 0;
};

/// A haystack never repeats its text, so that bounds the length too.
int longestIn(const Haystacks& haystacks, int longest, bool asked, std::vector<std::string>& notes)
{
    const Input& text = haystacks.text();
    const int shortest = haystacks.shortest();
    if (longest < shortest)
        fail("the questions alone need {} tokens with this model, and the longest length is {}.", shortest,
             longest);
    if (longest <= text.length)
        return longest;
    if (asked || text.length < shortest)
        fail({Remedy::Setting::Text, "a longer text"},
             "{}: the text has {} tokens, too few for a haystack of {}.", text.description,
             groupedText(text.length), groupedText(asked ? longest : shortest));
    notes.push_back(formatted("The text has only {} tokens. Give a longer one to try longer prompts.",
                              groupedText(text.length)));
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(text.length)));
}

} // namespace

double contextSeconds(const ContextRequest& request, const Job& job)
{
    constexpr int usualShortest = 512;
    const Timing timing(request.profile.model, request.profile.engine, job);
    std::vector<std::string> notes;
    const int longest = longestFor(request, timing.architecture(), notes);
    double seconds = 0;
    for (const Stretch& stretch : withUnscaled(request)) {
        for (const int length : ladder(std::min(usualShortest, longest),
                                       longestUnder(stretch, longest, request, timing.facts()))) {
            const auto [least, most] = effortAt(length, request.profile.input);
            seconds +=
                timing.pass({length, length <= usualShortest ? most : (least + most) / 2}, askedPositions);
        }
    }
    return std::min(seconds, 60 * request.minutes);
}

ContextResult runContext(const ContextRequest& request, const Job& job)
{
    ModelSource source(request.profile.model, job);
    const ModelFacts facts = causalModelFacts(source);
    const Architecture architecture = describeModel(source.config());
    std::vector<std::string> notes;
    int longest = longestFor(request, architecture, notes);
    const Haystacks haystacks(request.profile.input, request.useTemplate, longest, facts, source, notes, job);
    longest = longestIn(haystacks, longest, askedLength(request) > 0, notes);
    Model model(source.config(), source.tensors(job), request.profile.engine);

    ContextResult result{.trainedLength = facts.contextLimit, .layers = facts.layers};
    Climb climb(request, architecture, {model, source, haystacks, job}, result);
    const std::vector<Stretch> stretches = withUnscaled(request);
    const auto count = static_cast<double>(stretches.size());
    for (double done = 0; const Stretch& stretch : stretches) {
        climb.addCurve(stretch, ladder(haystacks.shortest(), longestUnder(stretch, longest, request, facts)),
                       job.step(done / count, (done + 1) / count));
        ++done;
        if (result.useful(result.curves[0]) == 0)
            break;
    }
    result.heads = climb.heads();
    if (const int useful = result.useful(result.best()); useful > 0)
        result.lines = linesFor(source, {useful, result.best().stretch});

    const Input& text = haystacks.text();
    result.provenance = provenanceOf(model, source.identity(job), text.seed);
    result.provenance.input = formatted("haystacks of {}{}", text.description,
                                        haystacks.chats() ? ", through the chat template" : "");
    std::ranges::copy(notes, std::back_inserter(result.provenance.notes));
    for (const auto& [length, note] : source.config().notesPast) {
        if (result.curves[0].lengths.back().length > length)
            result.provenance.notes.push_back(note);
    }
    if (climb.reused() > 0)
        job.tell(formatted("An earlier run had done {} of the haystacks.", climb.reused()));
    return result;
}

} // namespace ga
