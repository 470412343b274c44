#include "core/profile/profile_run.h"

#include "core/base/error.h"
#include "core/corpus/built_in.h"
#include "core/corpus/sequences.h"
#include "core/decay/fit.h"
#include "core/io/files.h"
#include "core/io/version.h"
#include "core/model/cost.h"
#include "core/model/families/families.h"
#include "core/model/model.h"
#include "core/profile/collector.h"
#include "core/profile/command.h"
#include "core/profile/extension.h"
#include "core/profile/loss_check.h"
#include "core/profile/open_protocol.h"
#include "core/profile/role_scorer.h"
#include "core/profile/rounds.h"
#include "core/profile/token_words.h"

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

std::string roundLabel(int first, int end, int total)
{
    return end == first + 1 ? formatted("Sequence {} of {}: ", end, total)
                            : formatted("Sequences {} to {} of {}: ", first + 1, end, total);
}

/// After a round. It notes in the profile why that has as many sequences as it has.
bool endsHere(Profile& profile, int total, double until)
{
    const double reach = until > 0 ? halfWidthOf(profile) : noValue;
    const bool ends = reach <= until || profile.input.sequences == total;
    if (!ends)
        profile.notes.push_back(
            formatted("This has only the first {} of the {} sequences that were asked for.",
                      profile.input.sequences, total));
    else if (until > 0)
        profile.notes.push_back(describeStop(profile, reach, until));
    return ends;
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
    if (InputRequest& input = m_request.input;
        m_request.until > 0 && input.preset == Preset::Standard && input.kind != InputKind::TokenIds)
        input.sequences = input.sequences.value_or(builtInDocumentCount);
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
    Workload work = workloadOf(facts(), m_shape);
    if (m_request.earlier)
        work.sequences = std::max(1, work.sequences - m_request.earlier->input.sequences);
    return {m_source.name(), facts(), m_shape, estimateRun(m_architecture, work, engine, ratesOf(engine))};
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
    return repeatedTokens(facts(), m_request.roleSequences.value_or(usualRoleSequences(input(job))), m_source,
                          m_request.input.seed, job);
}

Profile ProfileRun::outlineFor(const Model& model, double thetaScale, const Job& job)
{
    Profile outline{.identity = m_source.identitySoFar(),
                    .model = model.facts(),
                    .input = input(job),
                    .run = {.anchorWidth = m_request.anchorWidth,
                            .thetaScale = thetaScale,
                            .device = model.device(),
                            .precision = model.precision(),
                            .programVersion = std::string(programVersion()),
                            .created = timestamp(),
                            .inputFlags = inputFlags(m_request.input),
                            .sinks = m_request.sinks},
                    .notes = model.notes(),
                    .fitRange = m_request.fitRange};
    if (followsOpenProtocol(m_request) && thetaScale == 1 && outline.input.length == m_shape.length &&
        outline.input.sequences == m_shape.sequences)
        outline.run.protocol = openProtocol;
    if (const Profile* earlier = m_request.earlier.get()) {
        checkExtension(*earlier, outline, m_source, job);
        outline.label = earlier->label;
        outline.annotation = earlier->annotation;
        outline.loss = earlier->loss;
        outline.run.loadSeconds = earlier->run.loadSeconds;
        outline.run.measureSeconds = earlier->run.measureSeconds;
        outline.run.series = earlier->run.series;
    }
    return outline;
}

Profile ProfileRun::outlineOfPart(const Profile& whole, int sequences) const
{
    Profile part = whole;
    if (sequences == whole.input.sequences)
        return part;
    part.input = partOf(whole.input, 0, sequences);
    InputRequest shorter = m_request.input;
    shorter.sequences = sequences;
    shorter.preset = shorter.preset == Preset::Quick ? Preset::Quick : Preset::Standard;
    part.run.inputFlags = inputFlags(shorter);
    return part;
}

std::vector<int> ProfileRun::rounds(int done, int total, bool wanted) const
{
    // Each round would fetch a stream again.
    if (m_source.streams())
        return {total};
    if (m_request.until > 0)
        return watchedRoundEnds(done, total);
    if (!wanted)
        return {total};
    const double once = loadSeconds(m_architecture);
    const Workload one = workloadOf(facts(), {m_shape.length, 1});
    const double each =
        estimateRun(m_architecture, one, m_request.engine, ratesOf(m_request.engine)).seconds - once;
    return roundEnds(done, total, {each, once});
}

ProfileWithNextTokens ProfileRun::measure(double thetaScale, const LogitChooser& logitsFor, const Job& job,
                                          const LayerCallback& onLayer, const RoundCallback& onRound)
{
    // A fault in the text is found before the weights are downloaded. No download counts as loading.
    checkTokenizer(job);
    if (m_source.streams())
        m_source.tensors(job); // a stream keeps nothing, and can start while the text is read
    else if (m_request.input.kind == InputKind::Random)
        m_source.fetch(Need::Weights, job);
    QElapsedTimer timer;
    timer.start();
    checkFitRange(m_request.fitRange, input(job).length, facts().encoder);
    const double inputSeconds = lap(timer);
    m_source.fetch(Need::Weights, job);
    timer.start();

    Model model(m_source.config(), m_source.tensors(job), m_request.engine, thetaScale);
    Profile outline = outlineFor(model, thetaScale, job);
    const Input& input = outline.input;
    const Tokenizer* tokenizer = m_source.tokenizerIfAny(job);
    outline.run.loadSeconds += inputSeconds + lap(timer);

    Collector collector(outline);
    const int start = m_request.earlier ? m_request.earlier->input.sequences : 0;
    if (m_request.earlier)
        collector.resume(*m_request.earlier);
    RoleScorer roles(repeats(job));
    const std::vector<Sequence> riders = roles.sequences();
    const auto ridersBy = [&](int sequences) {
        return riders.begin() + (sequences == start ? 0
                                                    : (std::ssize(riders) * sequences + input.sequences - 1) /
                                                          input.sequences);
    };

    ProfileWithNextTokens result;
    Profile& profile = result.profile;
    for (int first = start; const int end : rounds(start, input.sequences, onRound != nullptr)) {
        profile = outlineOfPart(outline, end);
        Pass pass{.reservedBytes = Collector::bytesFor(profile.model, {input.length, input.sequences}) +
                                   m_source.streamBytes(),
                  .findsSinks = m_request.sinks == Sinks::All,
                  .findsGlances = !m_request.curvesOnly,
                  .onScores = m_onScores};
        for (int sequence = first; sequence < end; ++sequence) {
            const auto ids =
                std::span(input.ids).subspan(std::size_t{1} * sequence * input.length, input.length);
            pass.sequences.push_back({ids, collector.taps(),
                                      logitsFor                            ? logitsFor(ids)
                                      : m_lossOfEach && model.canPredict() ? lossRequests(ids)
                                                                           : std::vector<LogitRequest>()});
        }
        const bool takesLoss = first == 0 && model.canPredict();
        const std::size_t asked = pass.sequences[0].logitRequests.size();
        if (takesLoss)
            std::ranges::move(lossRequests(pass.sequences[0].ids),
                              std::back_inserter(pass.sequences[0].logitRequests));
        pass.sequences.insert(pass.sequences.end(), ridersBy(first), ridersBy(end));
        pass.onAttention = [&](int layer, int place, const AttentionSums& sums) {
            if (first + place >= end)
                return roles.add(layer, sums);
            collector.add(layer, first + place, sums);
            if (first + place + 1 < end)
                return;
            collector.close(layer, profile);
            if (onLayer && first == 0)
                onLayer(profile);
        };

        const double all = input.sequences - start;
        const bool alone = first == start && end == input.sequences;
        NextTokens nextTokens =
            model.run(pass, job.step((first - start) / all, (end - start) / all,
                                     alone ? "" : roundLabel(first, end, input.sequences)));
        if (takesLoss)
            profile.loss = outline.loss = lossOf(std::span(nextTokens[0]).subspan(asked));
        nextTokens[0].resize(asked);
        std::move(nextTokens.begin(), nextTokens.begin() + (end - first),
                  std::back_inserter(result.nextTokens));

        collector.finish(profile);
        roles.addTo(profile);
        addTokenWords(profile, tokenizer);
        // The CPU may have taken over by now.
        profile.run.device = model.device();
        profile.run.precision = model.precision();
        profile.notes = model.notes();
        profile.notes.insert(profile.notes.end(), m_inputNotes.begin(), m_inputNotes.end());
        profile.identity = m_source.identity(job);
        profile.run.measureSeconds = outline.run.measureSeconds += lap(timer);

        if (endsHere(profile, input.sequences, m_request.until))
            break;
        if (onRound)
            onRound(profile);
        first = end;
    }
    return result;
}

Profile ProfileRun::profile(const Job& job, const LayerCallback& onLayer, const RoundCallback& onRound)
{
    return measure(m_request.thetaScale, {}, job, onLayer, onRound).profile;
}

} // namespace ga
