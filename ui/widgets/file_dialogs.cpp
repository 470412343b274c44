#include "ui/widgets/file_dialogs.h"

#include <QSettings>

namespace ga::ui {

void askForFiles(QWidget* parent, const FileQuestion& question,
                 const std::function<void(const QStringList&)>& chosen)
{
    const QString filters = question.filter + (question.filter.isEmpty() ? "" : ";;All files (*)");
    auto* dialog =
        new QFileDialog(parent, question.title, QSettings().value("window/folder").toString(), filters);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(question.mode);
    if (question.mode == QFileDialog::AnyFile) {
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(QFileInfo(question.suggestion).suffix());
        dialog->selectFile(question.suggestion);
    }
    QObject::connect(dialog, &QFileDialog::accepted, parent, [dialog, chosen] {
        QSettings().setValue("window/folder", dialog->directory().path());
        chosen(dialog->selectedFiles());
    });
    dialog->open();
}

} // namespace ga::ui
