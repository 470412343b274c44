#include "core/compare/snapshots.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/hub/cache.h"
#include "core/hub/settings.h"
#include "core/profile/command.h"
#include "core/profile/profile_file.h"
#include "core/source/model_source.h"
#include "core/source/place.h"

#include <QRegularExpression>

#include <algorithm>

namespace ga {
namespace {

namespace fs = std::filesystem;

void checkCount(std::size_t count)
{
    if (count > limits::seriesSteps)
        fail("{} checkpoints are past the limit of {}. Name fewer.", count, limits::seriesSteps);
}

/// Sorts "epoch-9" before "epoch-10".
QString naturalKey(const fs::path& path)
{
    static const QRegularExpression pieces("[0-9]+|[^0-9]+");
    QString key;
    for (const QRegularExpressionMatch& piece : pieces.globalMatch(QString::fromStdString(path.filename())))
        key += piece.captured()[0].isDigit() ? piece.captured().rightJustified(20, '0') : piece.captured();
    return key;
}

/// The models in a folder, or if it has none, the profiles.
std::vector<fs::path> contentsOf(const fs::path& folder)
{
    std::vector<fs::path> models;
    std::vector<fs::path> profiles;
    std::error_code unreadable;
    for (fs::directory_iterator item(folder, unreadable), end; item != end; item.increment(unreadable)) {
        const fs::path& path = item->path();
        const std::string name = path.filename();
        // The Trainer writes under a passing name, and renames the folder when it is whole.
        if (name.starts_with('.') || name.starts_with("tmp-"))
            continue;
        if (looksLikeModel(path) ||
            (item->is_directory(unreadable) && name.starts_with("checkpoint-") && stepIn(name)))
            models.push_back(path);
        else if (path.extension() == profileExtension && isProfile(path))
            profiles.push_back(path);
    }
    std::vector<fs::path>& found = models.empty() ? profiles : models;
    std::ranges::sort(found, {}, naturalKey);
    return found;
}

/// Empty for a model on the Hub.
fs::path folderOf(const Snapshot& snapshot)
{
    std::error_code missing;
    const fs::path path = expandHome(snapshot.model.model);
    return fs::is_directory(path, missing) ? path : fs::path();
}

void addFolder(TrainingRun& run, const fs::path& folder, const ModelReference& parts)
{
    std::vector<fs::path> paths = contentsOf(folder);
    if (paths.empty())
        fail("{}: this folder holds no checkpoints and no profiles. Name a trainer's output folder.",
             folder.string());
    checkCount(paths.size());
    if (looksLikeModel(folder))
        paths.push_back(folder);
    for (const fs::path& path : paths)
        run.snapshots.push_back(snapshotOf(path, parts));
    if (std::ranges::none_of(run.snapshots, [](const Snapshot& one) { return one.step.has_value(); }))
        return;
    // Such as "final", or the model in the folder itself. It tends to be a copy of the last checkpoint.
    if (paths.back() == folder)
        run.snapshots.back().step.reset();
    for (Snapshot& snapshot : run.snapshots) {
        if (snapshot.step)
            continue;
        const std::optional<std::int64_t> logged = readTrainerLog(folderOf(snapshot), run.notes).step;
        if (!logged)
            run.notes.push_back(formatted(
                "The model {} was left out, as nothing says at which step it was saved.", snapshot.name));
        else if (std::ranges::count(run.snapshots, logged, &Snapshot::step) == 0)
            snapshot.step = logged;
    }
    std::erase_if(run.snapshots, [](const Snapshot& one) { return !one.step; });
}

/// Such as "final", or the folder that holds the checkpoints.
bool comesLast(const Snapshot& snapshot, const fs::path& parent)
{
    static const QRegularExpression word("(?<![a-z])(final|last|latest|best|merged|tuned|finetuned)(?![a-z])",
                                         QRegularExpression::CaseInsensitiveOption);
    std::error_code missing;
    return QString::fromStdString(snapshot.name).contains(word) ||
           fs::equivalent(folderOf(snapshot), parent, missing);
}

/// Of several that were named, one without a step is the base if it comes first, or lies apart from the
/// others.
void placeThoseWithoutStep(TrainingRun& run)
{
    std::vector<Snapshot>& all = run.snapshots;
    const auto hasStep = [](const Snapshot& one) { return one.step.has_value(); };
    const auto stepped = std::ranges::find_if(all, hasStep);
    const auto other = std::ranges::find_if_not(all, hasStep);
    if (stepped == all.end() || other == all.end())
        return;
    const fs::path parent = (folderOf(*stepped) / "").parent_path().parent_path();
    const bool apart =
        folderOf(*other).empty() || (folderOf(*other) / "").parent_path().parent_path() != parent;
    if (std::ranges::count_if(all, hasStep) + 1 == std::ssize(all) &&
        std::ranges::count(all, 0, &Snapshot::step) == 0 && !comesLast(*other, parent) &&
        (other == all.begin() || apart)) {
        other->step = 0;
        run.notes.push_back(formatted("{} has no step, and is taken as the base, at step 0.", other->name));
        return;
    }
    const Snapshot* firstStepped = &*stepped;
    std::vector<std::pair<std::int64_t, Snapshot>> keyed;
    keyed.reserve(all.size());
    for (const Snapshot& one : all)
        keyed.emplace_back(one.step.value_or(&one < firstStepped && !comesLast(one, parent)
                                                 ? -1
                                                 : std::numeric_limits<std::int64_t>::max()),
                           one);
    std::ranges::stable_sort(keyed, {}, [](const auto& pair) { return pair.first; });
    std::ranges::transform(keyed, all.begin(), [](const auto& pair) { return pair.second; });
}

/// What an adapter goes onto, or what a config says it was trained from, if that is at hand. Otherwise empty.
std::string baseOf(const Snapshot& snapshot)
try {
    const fs::path folder = folderOf(snapshot);
    if (folder.empty() || !snapshot.profile.empty())
        return {};
    const ModelSource source(snapshot.model, {}, Need::Config);
    if (!source.identitySoFar().base.empty())
        return source.identitySoFar().base;
    const std::optional<ModelReference> named =
        modelNamedIn(folder, JsonView(source.config().value, folder)["_name_or_path"].textOr(""));
    if (!named || stepIn(withoutFolders(named->model)))
        return {};
    std::error_code missing;
    const bool cached = std::ranges::any_of(
        cachedModels(), [&](const CachedModel& one) { return one.reference.model == named->model; });
    return cached || fs::exists(named->model, missing) ? named->model : "";
} catch (const Error&) {
    return {};
}

void addBase(TrainingRun& run, const ModelReference& parts)
{
    if (!run.stepsKnown || run.snapshots.front().step == 0)
        return;
    const std::string base = parts.base.empty() ? baseOf(run.snapshots.front()) : parts.base;
    if (base.empty())
        return;
    Snapshot first = snapshotOf(base, {.tokenizer = parts.tokenizer, .stream = parts.stream});
    if (const std::size_t mark = first.name.rfind('@');
        mark != std::string::npos && isCommit(first.name.substr(mark + 1)))
        first.name.resize(mark);
    first.step = 0;
    run.notes.push_back(formatted("Step 0 is the base, {}.", first.name));
    run.snapshots.insert(run.snapshots.begin(), std::move(first));
}

void putInOrder(TrainingRun& run)
{
    for (Snapshot& snapshot : run.snapshots) {
        if (!snapshot.step)
            snapshot.step = readTrainerLog(folderOf(snapshot), run.notes).step;
    }
    placeThoseWithoutStep(run);
    run.stepsKnown =
        std::ranges::all_of(run.snapshots, [](const Snapshot& one) { return one.step.has_value(); });
    if (!run.stepsKnown) {
        for (std::int64_t place = 0; Snapshot& snapshot : run.snapshots)
            snapshot.step = place++;
        run.notes.emplace_back(
            "Not every name gives a step, so the checkpoints are numbered: by step as far as that is "
            "known, and otherwise in the order given.");
        return;
    }
    std::ranges::stable_sort(run.snapshots, {}, &Snapshot::step);
    const auto twin = std::ranges::adjacent_find(run.snapshots, {}, &Snapshot::step);
    const auto nameOf = [](const Snapshot& one) {
        return one.profile.empty() ? one.name : one.profile.filename().string();
    };
    if (twin != run.snapshots.end())
        fail("{} and {} are both of step {}. Choose the checkpoints of one run, each once.", nameOf(twin[0]),
             nameOf(twin[1]), *twin->step);
}

} // namespace

std::optional<std::int64_t> stepIn(std::string_view name)
{
    static const QRegularExpression pattern(
        R"((?:\A(?=\d+k?\z)|(?<![a-z])(?:checkpoint|ckpt|(?:global)?step|iter|iteration)s?[-_ =]?)(\d{1,12})(k?)(?![a-z\d]|\.\d))",
        QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = pattern.match(QString::fromUtf8(name));
    if (!match.hasMatch())
        return {};
    return match.captured(1).toLongLong() * (match.captured(2).isEmpty() ? 1 : 1000);
}

std::optional<std::int64_t> stepOf(const std::string& label, const ModelIdentity& model)
{
    for (const std::string& text : {label, model.revision, model.name}) {
        if (const std::optional<std::int64_t> step = stepIn(text))
            return step;
    }
    return {};
}

Snapshot snapshotOf(const std::string& name, const ModelReference& parts)
{
    const fs::path path = expandHome(name);
    if (isProfile(path)) {
        const Profile profile = loadProfileOutline(path);
        const ModelIdentity& model = profile.identity;
        Snapshot saved{path, referenceTo(model), profile.title(), stepOf(profile.label, model)};
        if (profile.label.empty() && !model.revision.empty())
            saved.name += '@' + model.revision;
        return saved;
    }
    Snapshot snapshot{{}, parts, withoutFolders(name)};
    // A message can then be cut of its folders.
    snapshot.model.model = addressOf({name});
    snapshot.step = stepIn(snapshot.name);
    std::error_code missing;
    if (name == parts.base ||
        (fs::exists(path / "config.json", missing) && !fs::exists(path / "adapter_config.json", missing)))
        snapshot.model.base.clear();
    return snapshot;
}

TrainingRun findTrainingRun(std::span<const std::string> names, std::span<const std::string> revisions,
                            const ModelReference& parts)
{
    checkCount(std::max(names.size(), revisions.size()));
    if (names.empty() || (names.size() > 1 && !revisions.empty()))
        fail("a series takes a folder of checkpoints, several profiles, or one model with its revisions.");
    TrainingRun run{withoutFolders(names[0])};
    const fs::path folder = names.size() == 1 && revisions.empty() ? addressOf({names[0]}) : "";
    std::error_code missing;
    if (!revisions.empty()) {
        for (const std::string& revision : revisions) {
            Snapshot& snapshot = run.snapshots.emplace_back(fs::path(), parts, revision, stepIn(revision));
            snapshot.model.model = names[0];
            snapshot.model.revision = revision;
        }
    } else if (fs::is_directory(folder, missing)) {
        addFolder(run, folder, parts);
    } else if (names.size() == 1) {
        fail({Remedy::Setting::Revisions, "a model's revisions"},
             "{}: this is not a folder of checkpoints, nor are several profiles named.", names[0]);
    } else {
        for (const std::string& name : names)
            run.snapshots.push_back(snapshotOf(name, parts));
    }
    putInOrder(run);
    if (revisions.empty())
        addBase(run, parts);
    if (names.size() > 1)
        run.name = formatted("{} to {}", run.snapshots.front().name, run.snapshots.back().name);

    // Each checkpoint has the whole log up to its own step.
    for (auto snapshot = run.snapshots.rbegin();
         run.stepsKnown && !run.log.step && snapshot != run.snapshots.rend(); ++snapshot)
        run.log = readTrainerLog(folderOf(*snapshot), run.notes);
    if (run.stepsKnown && !run.log.step)
        run.log = readTrainerLog(folder, run.notes);
    return run;
}

bool holdsCheckpoints(const fs::path& folder)
{
    return std::ranges::count_if(contentsOf(folder), [](const fs::path& path) {
               return path.extension() != profileExtension && stepIn(path.filename().string());
           }) >= 2;
}

} // namespace ga
