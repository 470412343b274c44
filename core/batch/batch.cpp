#include "core/batch/batch.h"

#include "core/base/error.h"
#include "core/batch/model_list.h"
#include "core/corpus/documents.h"
#include "core/profile/profile_file.h"

#include <QCryptographicHash>
#include <QRegularExpression>

#include <algorithm>

#include <unistd.h>

namespace ga {
namespace {

namespace fs = std::filesystem;

std::string digestOf(const std::string& text)
{
    return QCryptographicHash::hash(text, QCryptographicHash::Sha256).toHex().toStdString();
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
    const std::string settings = formatted(
        "{}\n{} {} {} {} {} {} {} {}", nameOf(request.model), shape.length, shape.sequences,
        input.sequences.has_value(), input.seed, request.anchorWidth, request.thetaScale,
        request.engine.precision == Precision::Bf16, input.kind == InputKind::Text ? textDigest : "");

    static const QRegularExpression unsafe(R"(^[.-]|[^\w.@-])");
    const QString name =
        QString::fromStdString(shortNameOf(request.model)).replace('/', "--").replace(unsafe, "_");
    return formatted("{}-{}-{}{}", name.left(150).toStdString(), nameOf(input.kind),
                     digestOf(settings).substr(0, 10), profileExtension);
}

void makeFolder(const fs::path& folder)
{
    std::error_code problem;
    fs::create_directories(folder, problem);
    if (problem || ::access(folder.c_str(), W_OK) != 0)
        fail("{}: this cannot be used as the folder for the profiles. Choose one that can be written to.",
             folder.string());
}

void perform(BatchRun& run, const ProfileRequest& request, const Job& job)
{
    if (fs::exists(run.file)) {
        try {
            loadProfileOutline(run.file);
        } catch (const Error& damage) {
            fail("{} It was left alone; move it away to measure again.", damage.what());
        }
        run.status = BatchStatus::Skipped;
        return;
    }
    const Profile profile = profileModel(request, job);
    saveProfile(profile, run.file);
    run.notes = profile.notes;
}

std::string errorOf(const std::exception& failure)
{
    return dynamic_cast<const std::bad_alloc*>(&failure) ? "there is not enough memory." : failure.what();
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
    const std::vector<fs::path>& texts = request.settings.input.files;
    const std::string textDigest = texts.empty() ? "sample" : digestOf(readDocuments(texts, job));

    const auto requestFor = [&](const BatchRun& run) {
        ProfileRequest one = request.settings;
        one.model = run.model;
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
    makeFolder(request.folder);

    const auto total = static_cast<double>(runs.size());
    for (int done = 0; BatchRun& run : runs) {
        job.check();
        const std::string prefix = formatted("{} of {}, {} on {}: ", done + 1, runs.size(),
                                             shortNameOf(run.model), nameOf(run.input));
        try {
            perform(run, requestFor(run), job.step(done / total, (done + 1) / total, prefix));
        } catch (const Cancelled&) {
            throw;
        } catch (const std::exception& failure) {
            run.status = BatchStatus::Failed;
            run.error = errorOf(failure);
        }
        if (onRun)
            onRun(run);
        ++done;
    }
    return runs;
}

} // namespace ga
