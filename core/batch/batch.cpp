#include "core/batch/batch.h"

#include "core/base/error.h"
#include "core/base/system.h"
#include "core/batch/model_list.h"
#include "core/corpus/documents.h"
#include "core/corpus/sequences.h"
#include "core/outputs/guard.h"
#include "core/outputs/room.h"
#include "core/profile/open_protocol.h"
#include "core/profile/profile_file.h"
#include "core/profile/profile_run.h"

#include <QCryptographicHash>
#include <QRegularExpression>

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

std::string digestOf(const std::string& text)
{
    return QCryptographicHash::hash(text, QCryptographicHash::Sha256).toHex().toStdString();
}

/// Of a data set, as much as any run could read.
std::string digestOfDocuments(const InputRequest& input, const Job& job)
{
    QCryptographicHash hash(QCryptographicHash::Sha256);
    DocumentReader reader(input.files, job, input.textField);
    for (std::string piece; reader.appendTo(piece); piece.clear())
        hash.addData(piece);
    return hash.result().toHex().toStdString();
}

std::string shortNameOf(const ModelReference& model)
{
    const fs::path path = model.model;
    return nameOf(ModelReference{path.is_absolute() ? path.filename() : path, model.revision});
}

/// A later version must give the same name to the same run, or it would do finished work again.
std::string fileNameOf(const ProfileRequest& request, const std::string& textDigest)
{
    // With no facts about the model, this is the shape that was asked for. A model with few positions gets
    // more sequences unless their number was given, so that is part of the name too.
    const InputRequest& input = request.input;
    const InputShape shape = plannedShape(input, {});
    std::string settings = formatted(
        "{}\n{} {} {} {} {} {} {} {}", nameOf(request.model), shape.length, shape.sequences,
        input.sequences.has_value(), input.seed, request.anchorWidth, request.thetaScale,
        request.engine.precision == Precision::Bf16, input.kind == InputKind::Text ? textDigest : "");
    const bool perDocument = input.perDocument && input.kind == InputKind::Text;
    if (perDocument || input.bos != Bos::Auto || !request.model.base.empty() ||
        !request.model.tokenizer.empty())
        settings += formatted("\n{} {}\n{}\n{}", perDocument, static_cast<int>(input.bos), request.model.base,
                              request.model.tokenizer);
    if (request.engine.precision == Precision::Int8)
        settings += "\nint8";
    if (input.plainChat)
        settings += "\nplain chat";
    if (request.sinks == Sinks::All)
        settings += "\nall sinks";
    if (input.preset == Preset::Atlas)
        settings += formatted("\n{}", openProtocol);

    static const QRegularExpression unsafe(R"(^[.-]|[^\w.@-])");
    const QString name =
        QString::fromStdString(shortNameOf(request.model)).replace('/', "--").replace(unsafe, "_");
    return formatted("{}-{}-{}{}", name.left(150).toStdString(), nameOf(input.kind),
                     digestOf(settings).substr(0, 10), profileExtension);
}

void prepareFolder(const fs::path& folder)
{
    std::error_code problem;
    fs::create_directories(folder, problem);
    if (problem || !os::canWrite(folder))
        fail("{}: this cannot be used as the folder for the profiles. Choose one that can be written to.",
             folder.string());
}

/// Nothing if there is no such file.
std::optional<Profile> earlierProfile(const fs::path& file)
{
    try {
        return fs::exists(file) ? std::optional(loadProfileOutline(file)) : std::nullopt;
    } catch (const Error& damage) {
        fail("{} It was left alone; move it away to measure again.", damage.what());
    }
}

/// Whether measuring again would give the same: the name has every setting but the device.
bool isCurrent(const Profile& earlier, ModelSource& source, const ProfileRequest& request, const Job& job)
{
    const Device device = request.engine.device;
    std::vector<std::string> notes;
    const std::string& used = earlier.run.device;
    const bool sameDevice = device == Device::Auto ? used != "reference"
                                                   : used == (device == Device::Cpu    ? "cpu"
                                                              : device == Device::Cuda ? "cuda"
                                                                                       : "reference");
    return sameDevice && changeSince(earlier.identity, earlier.run.created, source, job) == Change::None &&
           sameTokens(earlier.input, sequencesFor(request.input, earlier.model, source, notes, job));
}

void perform(BatchRun& run, const ProfileRequest& request, Audience audience, const Job& job)
{
    const std::optional<Profile> earlier = earlierProfile(run.file);
    run.status = BatchStatus::Skipped;
    std::optional<ModelSource> source;
    const auto holdsSame = [&](const fs::path& file) {
        return isCurrent(*earlierProfile(file), *source, request, job);
    };
    try {
        source.emplace(request.model, job);
        if (earlier && holdsSame(run.file))
            return;
    } catch (const Error& failure) {
        // People delete a model, or its weights, once it is measured.
        if (!earlier || (source && source->hasWeights()))
            throw;
        run.notes.push_back(formatted("whether the model has changed cannot be told: {}", failure.what()));
        return;
    }
    if (earlier) {
        // The earlier profile is still true of what made it, and stays.
        const std::string& mark = source->streams() ? source->commit() : source->identity(job).fingerprint;
        run.file = freeOrSame(run.file.parent_path() /
                                  formatted("{}-{:.8}{}", run.file.stem().string(), mark, profileExtension),
                              holdsSame);
        if (fs::exists(run.file))
            return;
        run.notes.emplace_back("the model has changed since its earlier profile, or its tokens or the device "
                               "have. That one is kept.");
    }

    ProfileRun measurement(*source, request, job);
    checkRoom(run.file.parent_path(), profileBytes(measurement.facts(), measurement.shape()));
    const Profile profile = measurement.profile(job);
    const auto save = [&](const fs::path& path) { saveProfile(profile, path, audience); };
    try {
        save(run.file);
    } catch (const Error& failure) {
        fail("{} {}", failure.what(), rescue(run.file.stem().string(), profileExtension, save));
    }
    run.status = BatchStatus::Done;
    run.notes.insert(run.notes.end(), profile.notes.begin(), profile.notes.end());
}

} // namespace

std::string_view nameOf(BatchStatus status)
{
    return status == BatchStatus::Done ? "done" : status == BatchStatus::Skipped ? "skipped" : "failed";
}

std::vector<BatchRun> runBatch(const BatchRequest& request, const Job& job,
                               const std::function<void(const BatchRun&)>& onRun)
{
    const auto [index, count] = request.shard;
    if (index < 1 || index > count)
        fail("there is no shard {} of {}. Shards are counted from 1.", index, count);
    checkOpenProtocol(request.settings);
    const std::vector<fs::path>& texts = request.settings.input.files;
    const std::string textDigest =
        texts.empty() ? "documents" : digestOfDocuments(request.settings.input, job);

    const auto requestFor = [&](const BatchRun& run) {
        ProfileRequest one = request.settings;
        one.model.model = run.model.model;
        one.model.revision = run.model.revision;
        one.input.kind = run.input;
        if (run.input == InputKind::Random)
            one.input.files.clear();
        return one;
    };
    std::vector<BatchRun> runs;
    for (std::size_t place = index - 1; place < request.models.size(); place += count) {
        for (const InputKind input : request.inputs) {
            BatchRun& run = runs.emplace_back(BatchRun{request.models[place], input});
            run.file = request.folder / fileNameOf(requestFor(run), textDigest);
        }
    }
    prepareFolder(request.folder);

    const auto total = static_cast<double>(runs.size());
    for (int done = 0; BatchRun& run : runs) {
        job.check();
        const std::string prefix = formatted("{} of {}, {} on {}: ", done + 1, runs.size(),
                                             shortNameOf(run.model), nameOf(run.input));
        try {
            perform(run, requestFor(run), request.audience,
                    job.step(done / total, (done + 1) / total, prefix));
        } catch (const Cancelled&) {
            throw;
        } catch (const std::exception& failure) {
            const Error error = asError(failure);
            run.status = BatchStatus::Failed;
            run.error = error.cause();
            run.remedy = error.remedy();
        }
        if (onRun)
            onRun(run);
        ++done;
    }
    return runs;
}

} // namespace ga
