// A program written against the headers of version 1.0.0, which every later version must build and run as it
// stands. program MODEL FOLDER: uses the model, keeps a library in the folder, and prints what it finds.
#include <core/atlas/import.h>
#include <core/atlas/library.h>
#include <core/atlas/measurement.h>
#include <core/atlas/published.h>
#include <core/atlas/summary.h>
#include <core/atlas/table.h>
#include <core/attention/matrix.h>
#include <core/attention/protocol.h>
#include <core/attention/task.h>
#include <core/base/error.h>
#include <core/base/format.h>
#include <core/base/job.h>
#include <core/batch/batch.h>
#include <core/batch/model_list.h>
#include <core/decay/bootstrap.h>
#include <core/decay/decay.h>
#include <core/decay/fit.h>
#include <core/decay/prediction.h>
#include <core/decay/quantiles.h>
#include <core/decay/range.h>
#include <core/hub/hub.h>
#include <core/io/version.h>
#include <core/model/engine_options.h>
#include <core/model/facts.h>
#include <core/model/pass.h>
#include <core/profile/analysis.h>
#include <core/profile/attention_map.h>
#include <core/profile/curves.h>
#include <core/profile/field.h>
#include <core/profile/pipeline.h>
#include <core/profile/profile.h>
#include <core/profile/profile_file.h>
#include <core/text/input.h>
#include <core/text/tokenizer.h>

#include <fstream>
#include <iostream>

namespace {

using namespace ga;
namespace fs = std::filesystem;

template <typename... Args>
void say(std::format_string<const Args&...> pattern, const Args&... arguments)
{
    std::cout << formatted(pattern, arguments...) << '\n';
}

void findAndRead(const ProfileRequest& request)
{
    const ModelLocation location = locateModel(request.model, Need::Weights);
    const ModelFacts facts = readModelFacts(location.folder);
    say("{} {} {}x{}", identityOf(request.model, location).name, facts.type, facts.layers, facts.heads);
    std::vector<std::string> notes;
    const Input input = makeInput(request.input, facts, location.folder, notes);
    const std::unique_ptr<Tokenizer> tokenizer = loadTokenizer(location.folder);
    say("{} {} {}", nameOf(input.kind), input.ids.size(), tokenizer->pieces(tokenizer->encode("a")).at(0));
    say("{} {}", plannedShape(request.input, facts).length, planProfile(request).estimate.parts);
    try {
        locateModel({"./no/such"}, Need::Config);
    } catch (const Error&) {
        say("refused");
    }
}

Profile measure(const ProfileRequest& request)
{
    const QuestionMaker ask = [](std::span<const std::int32_t> ids) {
        return std::vector<Question>{{.position = 3, .tokens = {ids[4]}}};
    };
    const Sequence sequence{.taps = {Tap{1, 0}}, .questions = {Question{0, {1}}}};
    int layers = 0;
    const auto [profile, predictions] =
        profileAndPredict(request, ask, {}, [&](const Profile&) { ++layers; });
    say("{} {} {}", layers, predictions.at(1).at(0).logits.size(), sequence.questions.size());

    ProfileRequest onLibtorch = request;
    onLibtorch.engine.device = Device::Reference;
    const double gap = analyse(profileModel(onLibtorch)).pairs.fit.gamma - analyse(profile).pairs.fit.gamma;
    const AttentionMap map = computeAttentionMap({request.model, "one two", 1, 2, 1, {}});
    say("{} {}", std::abs(gap) < 1e-4, map.weights.size() == map.tokens.size() * map.tokens.size());
    return profile;
}

void fit(const Profile& profile)
{
    const Analyzer analyzer(std::make_shared<const Profile>(profile));
    const Analysis analysis = analyzer.fitWithIntervals({Range{4, 60}, Sampling::Binned});
    const Field field = fieldOf(analysis, measureNamed("sink-mass"));
    say("{} {} {}", field.at(1, 2).value == analysis.heads[1 * analysis.headsPerLayer + 2].sinkMass,
        depthOf(difference(field, field)).at(0).median, windowsOf(profile, 0, 2).size());

    const SequenceBootstrap bootstrap(profile.input.sequences);
    const std::span<const float> values = headSlice(profile, profile.layers[1].anchored, 2);
    const Fit head = fitPoints(anchoredCurve(profile, values));
    const Fit& pairs = analysis.pairs.fit;
    say("{} {} {}",
        anchoredInterval(profile, bootstrap, head, values).low == analysis.head(1, 2)->anchoredCi.low,
        pairsInterval(bootstrap, pairs, meanBinned(profile, pairs.range)).spans(pairs.gamma),
        pointInterval(pairs).valid());
    say("{:.4f} {} {}", padeGamma(1e4), predict(1e4, 2000, 0.9, 0.75).window, quantile({1, 2, 4}, 0.5));
}

void keep(const Profile& profile, const fs::path& folder)
{
    const fs::path file = addToLibrary(profile, folder);
    renameEntry(file, "mine");
    annotateEntry(file, "a note");
    keepFitRange(file, {4, 60});
    undoRemoval(removeEntry(file));
    say("{} {} {}", loadProfile(file).fitRange->high, loadProfileOutline(file).title(),
        readEntry(file).annotation);

    std::ofstream(folder / "runs.csv") << "model,gamma\nlab/a,0.5\n";
    std::vector<std::string> notes;
    const Import import = loadImport(addFileToLibrary(folder / "runs.csv", notes, folder));
    const std::vector<Measurement> atlas = atlasWith(readLibrary(folder));
    say("{} {} {}", import.title(), summarise(atlas).measurements, gammasByModel(atlas).size());
    say("{} {}", huggingFaceId(*findPublishedModel("gpt2")), placeAmong(1, publishedMeasurements()).count);
    std::cout << atlasTable(import.measurements, TableFormat::Csv);
}

} // namespace

int main(int /*argc*/, char** argv)
try {
    const ProfileRequest request{.model = {argv[1]},
                                 .input = {.length = 200, .sequences = 3},
                                 .engine = {Device::Cpu, Precision::Fp32}};
    const fs::path folder = argv[2];
    findAndRead(request);
    const Profile profile = measure(request);
    fit(profile);
    keep(profile, folder);

    std::ofstream(folder / "models.txt") << argv[1];
    const BatchRequest batch{
        readModelList(folder / "models.txt"), folder / "batch", request, {InputKind::Random}};
    for (int time = 0; time < 2; ++time)
        say("{}", nameOf(runBatch(batch).at(0).status));
    return programVersion().empty() ? 1 : 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
