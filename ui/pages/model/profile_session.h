#pragma once

#include "core/experiments/common/experiment.h"
#include "core/library/standing.h"
#include "core/profile/analysis.h"
#include "core/profile/field.h"
#include "ui/pages/model/model_summary.h"
#include "ui/work/task.h"

namespace ga::ui {

/// The file that the Model page shows, and its fits on the range that the user has chosen.
class ProfileSession : public QObject {
    Q_OBJECT

public:
    /// A field that does not come from the profile's curves, such as an imported one.
    struct StoredField {
        Field field;
        QString origin; ///< a sentence for the caption
    };

    struct Contents {
        std::filesystem::path file;
        QString title;
        std::string label;                      ///< the user's own name for it, if any
        std::shared_ptr<const Profile> profile; ///< absent for an imported field, as is the next
        std::optional<Analyzer> analyzer;
        Analysis analysis;
        std::vector<StoredField> fields;
        std::optional<Field> roles; ///< the profile's own, and what the library's results add
        std::vector<std::string> notes;
        bool fieldWanted = false; ///< the last of the fields is what the user came to see
        Standing standing = {};
        QString download = {}; ///< a sentence on what running the model would download first, if anything
    };

    ProfileSession();

    /// Opening the same file again keeps the fit options. The numbers for every head of the library's newest
    /// results of the model are among the fields, and those of `result` come last.
    void open(const std::filesystem::path& file, const std::shared_ptr<const ExperimentResult>& result = {});
    const Contents& contents() const { return m_contents; }
    /// Null for an imported field, and until something is open.
    const Profile* profile() const { return m_contents.profile.get(); }
    const Analysis& analysis() const { return m_contents.analysis; }
    int headsPerLayer() const;
    bool isServable() const { return profile() && ui::isServable(*profile()); }
    bool awaitsDownload() const { return !m_contents.download.isEmpty(); }
    void allowDownload() { m_contents.download.clear(); }
    bool awaitsIntervals() const { return m_resampling.isRunning(); }

    const FitOptions& options() const { return m_options; }
    /// Refits every head at once. The intervals follow from the worker, with another `refitted`.
    void setOptions(const FitOptions& options);

signals:
    /// `another`: it is not the file that was open before.
    void opened(bool another);
    void failed(const QString& message);
    void refitted();

private:
    void findIntervals();

    Contents m_contents;
    FitOptions m_options;
    Task m_loading;
    Task m_resampling;
};

} // namespace ga::ui
