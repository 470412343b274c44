#include "core/profile/profile_run.h"

#include "core/base/error.h"
#include "core/corpus/sequences.h"
#include "core/io/files.h"
#include "core/io/version.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"
#include "core/model/model.h"
#include "core/profile/collector.h"
#include "core/profile/command.h"
#include "core/profile/loss_check.h"
#include "core/profile/open_protocol.h"
#include "core/profile/role_scorer.h"
#include "core/profile/sinks.h"

#include <QElapsedTimer>

namespace ga {
namespace {

Workload workloadOf(const ModelFacts& model, const InputShape& shape)
{
    return {shape.length, shape.sequences, false, Collector::bytesFor(model, shape)};
}

/// A range that only ends too far is cut when it is fitted.
void checkFitRange(const std::optional<Range>& range, int length, bool encoder)
{
    const int farthest = pairDistances(length, encoder) - 1;
    if (range && (range->low < 1 || range->low >= std::min(range->high, farthest)))
        fail("the fit range {}:{} holds none of the distances 1 to {} that sequences of {} tokens have.",
             range->low, range->high, farthest, length);
}

/// A model without a tokenizer that can be had has its sinks named by their ids.
void nameSinks(Profile& profile, ModelSource& source, const Job& job)
{
    constexpr std::size_t mostNamed = 12;
    const std::vector<SinkToken> tokens = sinkTokensOf(profile);
    const Tokenizer* tokenizer = tokens.empty() ? nullptr : source.tokenizerIfAny(job);
    for (const SinkToken& token :
         std::span(tokens).first(tokenizer ? std::min(mostNamed, tokens.size()) : 0)) {
        // A token that starts a text may lose its space.
        if (token.id < tokenizer->size())
            profile.tokenTexts[token.id] = tokenizer->pieces({token.id, token.id}).back();
    }
}

void addExcerpts(Profile& profile, const Tokenizer& tokenizer)
{
    std::vector<const HeadExamples*> heads;
    for (const LayerCurves& layer : profile.layers) {
        for (const HeadExamples& head : layer.examples)
            heads.push_back(&head);
    }
    profile.excerpts = excerptsOf(heads, profile.input, tokenizer);
}

double lap(QElapsedTimer& timer)
{
    const double seconds = static_cast<double>(timer.nsecsElapsed()) * 1e-9;
    timer.start();
    return seconds;
}

} // namespace

ProfileRun::ProfileRun(ModelSource& source, ProfileRequest request, const Job& job)
    : m_source(source), m_request(std::move(request)), m_architecture(describeModel(source.config()))
{
    if (m_request.anchorWidth < 1 || m_request.anchorWidth > Anchors::maxWidth)
        fail("the anchor width must be from 1 to {}.", Anchors::maxWidth);
    checkOpenProtocol(m_request);
    scaleTheta(m_architecture, m_request.thetaScale);
    // Token ids need no tokenizer, and only their file knows their shape.
    if (m_request.input.kind == InputKind::TokenIds && !m_request.input.files.empty())
        m_shape = {input(job).length, input(job).sequences};
    else
        m_shape = plannedShape(m_request.input, facts());
    checkFitRange(m_request.fitRange, m_shape.length, facts().encoder);
    planMemory(m_architecture, workloadOf(facts(), m_shape), m_request.engine);
}

ProfilePlan ProfileRun::plan() const
{
    const EngineOptions& engine = m_request.engine;
    return {m_source.name(), facts(), m_shape,
            estimateRun(m_architecture, workloadOf(facts(), m_shape), engine, ratesOf(engine))};
}

void ProfileRun::checkTokenizer(const Job& job)
{
    if (m_request.input.kind == InputKind::Text && !m_input)
        m_source.checkTokenizer(job);
}

const Input& ProfileRun::input(const Job& job)
{
    if (!m_input)
        m_input = sequencesFor(m_request.input, facts(), m_source, m_inputNotes, job);
    return *m_input;
}

Input ProfileRun::repeats(const Job& job)
{
    if (m_request.curvesOnly || facts().encoder)
        return {};
    constexpr int tokensForEach = 1200;
    const int usual =
        std::clamp(static_cast<int>(input(job).ids.size() / tokensForEach), 4, mostRoleSequences);
    return repeatedTokens(facts(), m_request.roleSequences.value_or(usual), m_source, m_request.input.seed,
                          job);
}

ProfileWithNextTokens ProfileRun::measure(double thetaScale, const LogitChooser& logitsFor, const Job& job,
                                          const LayerCallback& onLayer)
{
    // A fault in the text is found before the weights are downloaded. No download counts as loading.
    checkTokenizer(job);
    if (m_source.streams())
        m_source.tensors(job); // a stream keeps nothing, and can start while the text is read
    else if (m_request.input.kind == InputKind::Random)
        m_source.fetch(Need::Weights, job);
    QElapsedTimer timer;
    timer.start();
    Profile profile{.input = input(job), .fitRange = m_request.fitRange};
    checkFitRange(m_request.fitRange, profile.input.length, facts().encoder);
    const double inputSeconds = lap(timer);
    m_source.fetch(Need::Weights, job);
    timer.start();

    Model model(m_source.config(), m_source.tensors(job), m_request.engine, thetaScale);
    profile.identity = m_source.identitySoFar();
    profile.input.spelling = spellingOf(profile.input, m_source.tokenizerIfAny(job));
    profile.model = model.facts();

    profile.run = {.anchorWidth = m_request.anchorWidth,
                   .thetaScale = thetaScale,

                   .programVersion = std::string(programVersion()),
                   .created = timestamp(),
                   .loadSeconds = inputSeconds + lap(timer),
                   .inputFlags = inputFlags(m_request.input),
                   .sinks = m_request.sinks};
    const InputShape measured{profile.input.length, profile.input.sequences};
    if (followsOpenProtocol(m_request) && thetaScale == 1 && measured.length == m_shape.length &&
        measured.sequences == m_shape.sequences)
        profile.run.protocol = openProtocol;

    // The CPU may have taken over by the end.
    const auto takeFromModel = [&] {
        profile.run.device = model.device();
        profile.run.precision = model.precision();
        profile.notes = model.notes();
        profile.notes.insert(profile.notes.end(), m_inputNotes.begin(), m_inputNotes.end());
    };
    takeFromModel();
    Collector collector(profile);
    const Input& input = profile.input;
    Pass pass{.reservedBytes = Collector::bytesFor(profile.model, {input.length, input.sequences}) +
                               m_source.streamBytes(),
              .findsSinks = m_request.sinks == Sinks::All,
              .findsGlances = !m_request.curvesOnly,
              .onScores = m_onScores};
    for (std::size_t first = 0; first < input.ids.size(); first += input.length) {
        const auto ids = std::span(input.ids).subspan(first, input.length);
        pass.sequences.push_back({ids, collector.taps(),
                                  logitsFor                            ? logitsFor(ids)
                                  : m_lossOfEach && model.canPredict() ? lossRequests(ids)
                                                                       : std::vector<LogitRequest>()});
    }
    std::vector<LogitRequest>& firstRequests = pass.sequences[0].logitRequests;
    const std::size_t asked = firstRequests.size();
    if (model.canPredict())
        std::ranges::move(lossRequests(pass.sequences[0].ids), std::back_inserter(firstRequests));
    RoleScorer roles(repeats(job));
    std::ranges::move(roles.sequences(), std::back_inserter(pass.sequences));
    pass.onAttention = [&](int layer, int sequence, const AttentionSums& sums) {
        if (sequence >= input.sequences)
            roles.add(layer, sums);
        else if (collector.add(layer, sequence, sums) && onLayer)
            onLayer(profile);
    };
    NextTokens nextTokens = model.run(pass, job);
    nextTokens.resize(input.sequences);
    collector.finish();
    roles.addTo(profile);
    if (const Tokenizer* tokenizer = m_source.tokenizerIfAny(job))
        addExcerpts(profile, *tokenizer);
    takeFromModel();
    if (model.canPredict())
        profile.loss = lossOf(std::span(nextTokens[0]).subspan(asked));
    nextTokens[0].resize(asked);
    nameSinks(profile, m_source, job);
    profile.identity = m_source.identity(job);
    profile.run.measureSeconds = lap(timer);
    return {std::move(profile), std::move(nextTokens)};
}

Profile ProfileRun::profile(const Job& job, const LayerCallback& onLayer)
{
    return measure(m_request.thetaScale, {}, job, onLayer).profile;
}

} // namespace ga
