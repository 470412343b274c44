#include "ui/shell/message_bar.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace ga::ui {

MessageBar::MessageBar() : Notice("Message"), m_button(linkButton("Act on the message"))
{
    QToolButton* dismiss = iconButton("Dismiss", "close");
    addButton(m_button);
    addButton(dismiss);
    layout()->setContentsMargins(10, 3, 4, 3);
    m_expiry.setSingleShot(true);
    m_expiry.setInterval(15'000);

    const auto clear = [this] { setText({}); };
    connect(&m_expiry, &QTimer::timeout, this, clear);
    connect(dismiss, &QToolButton::clicked, this, clear);
    connect(m_button, &QPushButton::clicked, this, [this] {
        setText({});
        std::exchange(m_action, {})();
    });
}

void MessageBar::dropFailure()
{
    if (m_failure)
        setText({});
}

void MessageBar::post(const Message& message)
{
    m_failure = message.failure;
    m_action = message.action;
    if (m_action) {
        m_button->setText(message.actionName);
        m_button->setAccessibleName(message.actionName);
    }
    m_button->setVisible(bool(m_action));
    setTone(message.failure ? Tone::Error : Tone::Note);
    setText(message.text);
    if (message.failure || message.text.contains('\n'))
        m_expiry.stop();
    else
        m_expiry.start();
}

} // namespace ga::ui
