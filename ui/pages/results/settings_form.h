#pragma once

#include "core/experiments/common/experiment.h"

#include <QWidget>

class QFormLayout;
class QLineEdit;

namespace ga::ui {

class Segmented;

/// A row for each of one experiment's own settings.
class SettingsForm : public QWidget {
    Q_OBJECT

public:
    explicit SettingsForm(const Experiment& experiment);

    /// False while the experiment's stand-in is chosen.
    bool usesModel() const;

    /// Whether the experiment reads what a profile would.
    bool readsInput() const { return m_readsInput; }
    /// False if no setting is a file to read.
    bool setFile(const QString& path);

    /// Of the setting that has this flag, if it is typed as text.
    void setText(const std::string& flag, const QString& text);

    /// Writes the rows that are in sight into the settings of a new Setup. Fails if one cannot be read.
    void store(const Settings& settings) const;

signals:
    void changed();

private:
    struct Row {
        std::size_t index = 0; ///< among the experiment's own settings
        std::string flag;
        std::string unless;
        bool needsModel = false;
        QWidget* field = nullptr;
        std::function<void(const Setting::Value&)> store;
        std::function<bool()> isSet; ///< only a setting that can take another's place has it
        QLineEdit* file = nullptr;   ///< in the field, if it names a file to read
    };

    void refresh();

    std::vector<Row> m_rows;
    bool m_readsInput = false;
    Segmented* m_reader = nullptr;
    QFormLayout* m_form;
};

} // namespace ga::ui
