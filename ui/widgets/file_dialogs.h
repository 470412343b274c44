#pragma once

#include <QFileDialog>

#include <functional>

namespace ga::ui {

struct FileQuestion {
    QString title;
    QFileDialog::FileMode mode = QFileDialog::ExistingFiles; ///< AnyFile asks where to save
    QString filter;
    QString suggestion; ///< the name to save under
};

/// Opens a file dialog in the folder of the last one, and returns at once. A cancel calls nothing.
void askForFiles(QWidget* parent, const FileQuestion& question,
                 const std::function<void(const QStringList&)>& chosen);

} // namespace ga::ui
