#include "ui/pages/model/download.h"

#include "ui/figures/words.h"
#include "ui/pages/model/profile_session.h"

#include <QMessageBox>
#include <QPushButton>

namespace ga::ui {

void withWeights(QWidget* parent, ProfileSession& session, const std::function<void()>& run)
{
    if (!session.awaitsDownload() || !needsDownload(session.profile()->identity)) {
        run();
        return;
    }
    auto* question = new QMessageBox(QMessageBox::NoIcon, "Download the model?",
                                     textOf(session.profile()->identity.name) + " is not on this computer. " +
                                         session.contents().download,
                                     QMessageBox::NoButton, parent);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    const QPushButton* agree = question->addButton("Download it", QMessageBox::AcceptRole);
    question->addButton("Not now", QMessageBox::RejectRole);
    QObject::connect(agree, &QPushButton::clicked, parent, [&session, run] {
        session.allowDownload();
        run();
    });
    question->open();
}

} // namespace ga::ui
