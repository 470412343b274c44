#include "ui/pages/model/profile_session.h"

#include "core/base/format.h"
#include "core/experiments/common/result_file.h"
#include "core/library/imports/import.h"
#include "core/library/library.h"
#include "core/library/standing.h"
#include "core/profile/profile_file.h"
#include "ui/figures/words.h"

namespace ga::ui {

namespace {

/// The size is that of the weights in the type that the config names, or else in fp32.
QString downloadText(const Profile& profile)
{
    const bool half = profile.identity.config.find("float16") != std::string::npos;
    const std::string size = profile.model.quantisation.empty()
                                 ? "about " + formatBytes(profile.model.parameters * (half ? 2 : 4))
                                 : "its weights";
    return "Running it downloads " + textOf(size) + " from Hugging Face.";
}

ProfileSession::Contents readContents(const std::filesystem::path& file, const FitOptions& options,
                                      const ExperimentResult* wanted)
{
    ProfileSession::Contents contents{file};
    if (file.extension() == importExtension) {
        const Import import = loadImport(file);
        contents.title = textOf(import.title());
        contents.label = import.label;
        contents.notes = import.notes;
        contents.fields.push_back({import.field.value(), "Imported from " + textOf(import.origin) + '.'});
        return contents;
    }
    contents.profile = std::make_shared<const Profile>(loadProfile(file));
    const Analyzer& analyzer = contents.analyzer.emplace(contents.profile);
    contents.title = textOf(analyzer.profile().title());
    contents.label = analyzer.profile().label;
    contents.notes = analyzer.profile().notes;
    contents.analysis = analyzer.fit(options);
    contents.analysis.anchored = modelAnchoredDecay(analyzer.profile());
    contents.standing = standingOf(analyzer.profile());
    if (needsDownload(analyzer.profile().identity))
        contents.download = downloadText(analyzer.profile());
    contents.roles = rolesOf(contents.analysis);
    std::vector<ExperimentResult> results = newestHeadResults(analyzer.profile(), libraryFolder());
    if (wanted) {
        std::erase_if(
            results, [&](const ExperimentResult& one) { return &one.experiment() == &wanted->experiment(); });
        results.push_back(*wanted);
    }
    for (const ExperimentResult& result : results) {
        contents.fields.push_back(
            {*result.experiment().headField(result), textOf(captionOf(result.provenance()))});
        const Field& field = contents.fields.back().field;
        if (contents.roles)
            copyRoles(field, *contents.roles);
        else if (hasRoles(field) || std::ranges::any_of(field.cells, &FieldCell::retrieves))
            contents.roles = field;
    }
    contents.fieldWanted = wanted != nullptr;
    return contents;
}

} // namespace

ProfileSession::ProfileSession()
{
    connect(&m_loading, &Task::failed, this, &ProfileSession::failed);
    connect(&m_resampling, &Task::failed, this, &ProfileSession::failed);
}

void ProfileSession::open(const std::filesystem::path& file,
                          const std::shared_ptr<const ExperimentResult>& result)
{
    const bool another = file != m_contents.file;
    const FitOptions options = another ? FitOptions{} : m_options;
    m_loading.start([file, options, result](const Job&) { return readContents(file, options, result.get()); },
                    [this, another, options](Contents contents) {
                        m_contents = std::move(contents);
                        // The user may have moved the range while the same file was read again.
                        const FitOptions wanted = another ? options : m_options;
                        m_options = options;
                        findIntervals();
                        emit opened(another);
                        setOptions(wanted);
                    });
}

int ProfileSession::headsPerLayer() const
{
    return m_contents.fields.empty() ? analysis().headsPerLayer : m_contents.fields[0].field.heads;
}

void ProfileSession::setOptions(const FitOptions& options)
{
    if (!profile() || options == m_options)
        return;
    m_options = options;
    // The phase rests on the anchored intervals, which no range changes, so they must not come and go.
    Analysis refit = m_contents.analyzer->fit(options);
    refit.anchored = std::move(m_contents.analysis.anchored);
    m_contents.analysis = std::move(refit);
    findIntervals();
    emit refitted();
}

void ProfileSession::findIntervals()
{
    if (!profile()) {
        m_resampling.cancel();
        return;
    }
    m_resampling.start([analyzer = *m_contents.analyzer, options = m_options](
                           const Job& job) { return analyzer.fitWithIntervals(options, job); },
                       [this](Analysis analysis) {
                           m_contents.analysis = std::move(analysis);
                           emit refitted();
                       });
}

} // namespace ga::ui
