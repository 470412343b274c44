#include "ui/widgets/cards.h"

#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QPainter>
#include <QPushButton>

#include <array>

namespace ga::ui {

namespace {

class Glyph : public QWidget {
public:
    Glyph(QIcon icon, int size) : m_icon(std::move(icon)) { setFixedSize(size, size); }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        m_icon.paint(&painter, rect());
    }

private:
    QIcon m_icon;
};

} // namespace

QWidget* glyph(const QIcon& icon, int size)
{
    return new Glyph(icon, size);
}

QFrame* card(QLayout* content)
{
    auto* frame = new QFrame;
    setRole(frame, "card");
    content->setContentsMargins(14, 12, 14, 12);
    frame->setLayout(content);
    return frame;
}

Readouts::Readouts(const QString& name, Look look) : m_look(look), m_grid(new QGridLayout(this))
{
    setAccessibleName(name);
    if (look == Look::Strip)
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_grid->setContentsMargins({});
    m_grid->setHorizontalSpacing(look == Look::List ? 14 : 22);
    m_grid->setVerticalSpacing(look == Look::List ? 5 : 0);
    if (look == Look::List)
        m_grid->setColumnStretch(1, 1);
}

void Readouts::addSlot()
{
    const int index = static_cast<int>(m_slots.size());
    const bool list = m_look == Look::List;
    const Slot slot{plainLabel({}, list ? "muted" : "caption"), plainLabel({}, list ? "" : "figure"),
                    new ElidedLabel("caption")};
    slot.name->setTextFormat(Qt::RichText);
    if (list) {
        slot.value->setWordWrap(true);
        slot.value->setMinimumWidth(40); // one long word must not widen the card
        slot.value->setTextInteractionFlags(Qt::TextSelectableByMouse);
        m_grid->addWidget(slot.name, index, 0, Qt::AlignTop);
        m_grid->addLayout(column({slot.value, slot.detail}, 0), index, 1);
    } else {
        m_grid->addWidget(slot.name, 0, index, Qt::AlignBottom);
        m_grid->addWidget(slot.value, 1, index);
        m_grid->addWidget(slot.detail, 2, index);
    }
    m_slots.push_back(slot);
}

void Readouts::setReadouts(const std::vector<Readout>& readouts)
{
    m_readouts = readouts;
    while (m_slots.size() < readouts.size())
        addSlot();
    for (std::size_t index = 0; index < m_slots.size(); ++index) {
        const bool used = index < readouts.size();
        const Readout readout = used ? readouts[index] : Readout{};
        const Slot& slot = m_slots[index];
        slot.name->setText(typeset(readout.name));
        slot.value->setText(readout.value);
        slot.detail->setText(readout.detail);
        slot.name->setToolTip(termsTip(readout.name));
        slot.value->setToolTip(termsTip(readout.name + ' ' + readout.value + ' ' + readout.detail));
        slot.name->setVisible(used);
        slot.value->setVisible(used);
        slot.detail->setVisible(!readout.detail.isEmpty());
    }
}

QString Readouts::value(const QString& name) const
{
    const auto found = std::ranges::find(m_readouts, name, &Readout::name);
    return found == m_readouts.end() ? QString() : found->value;
}

Notice::Notice(const QString& name, Tone tone)
    : m_noteIcon(glyph(themedIcon("note"), 16)), m_warningIcon(glyph(themedIcon("warning"), 16)),
      m_text(plainLabel()), m_more(linkButton("More remarks"))
{
    setAccessibleName(name);
    m_text->setWordWrap(true);
    m_text->setMinimumWidth(40);
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_more->setCheckable(true);
    connect(m_more, &QPushButton::toggled, this, &Notice::showLines);
    setLayout(row({m_noteIcon, m_warningIcon, {column({m_text, row({m_more, stretch})}, 0), 1}}));
    layout()->setContentsMargins(10, 7, 10, 7);
    setTone(tone);
    hide();
}

void Notice::setTone(Tone tone)
{
    setRole(this, std::array{"note", "warning", "error"}[static_cast<int>(tone)]);
    m_noteIcon->setHidden(tone != Tone::Note);
    m_warningIcon->setHidden(tone == Tone::Note);
}

void Notice::setText(const QString& text)
{
    m_lines.clear();
    m_more->hide();
    write(text);
}

void Notice::write(const QString& text)
{
    // A folder of damaged files must not push the page off the screen.
    constexpr int mostLines = 6;
    const qsizetype more = text.count('\n') + 1 - mostLines;
    m_text->setText(more > 1 ? text.section('\n', 0, mostLines - 1) +
                                   QString("\n… and %1 more. Hover here for all of them.").arg(more)
                             : text);
    setToolTip(more > 1 ? plainTip(text) : QString());
    setVisible(!text.isEmpty());
}

void Notice::setLines(const std::vector<std::string>& lines)
{
    if (lines != m_lines)
        m_more->setChecked(false);
    m_lines = lines;
    showLines();
}

void Notice::showLines()
{
    const bool all = m_more->isChecked();
    m_more->setVisible(m_lines.size() > 1);
    m_more->setText(all ? "Fewer" : QString("%1 more").arg(std::ssize(m_lines) - 1));
    write(m_lines.empty() ? QString() : all ? "• " + joined(m_lines, "\n• ") : textOf(m_lines[0]));
}

QString Notice::text() const
{
    return m_text->text();
}

void Notice::addButton(QWidget* button)
{
    layout()->addWidget(button);
}

EmptyState::EmptyState(const QString& icon, const QString& title, const QString& advice,
                       const QList<QWidget*>& buttons)
    : m_title(plainLabel(title, "heading")), m_advice(new Prose(advice, "muted"))
{
    m_title->setAlignment(Qt::AlignCenter);
    m_advice->setAlignment(Qt::AlignCenter);
    QBoxLayout* actions = row({stretch, stretch});
    for (QWidget* button : buttons)
        actions->insertWidget(actions->count() - 1, button);
    actions->setContentsMargins(0, buttons.empty() ? 0 : 6, 0, 0);
    QWidget* picture = glyph(themedIcon(icon, QPalette::PlaceholderText), 44);
    QWidget* words = panel(column({stretch, row({picture}), m_title, m_advice, actions, stretch}));
    words->setMaximumWidth(440);
    setLayout(row({stretch, {words, 100}, stretch}, 0));
}

void EmptyState::setText(const QString& title, const QString& advice)
{
    m_title->setText(title);
    m_advice->setProse(advice);
}

} // namespace ga::ui
