#include "ui/pages/model/token_text.h"

#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QMouseEvent>
#include <QScrollBar>

#include <algorithm>

namespace ga::ui {

namespace {

struct Glance {
    int key = 0;
    double weight = 0;
};

/// The keys that get enough of a query's attention to show, strongest first.
std::vector<Glance> looksOf(const AttentionMap& map, int query, bool withSink)
{
    constexpr double faintest = 0.02; // of the strongest
    const int count = static_cast<int>(map.tokens.size());
    std::vector<Glance> looks;
    for (int key = 0; key < count; ++key) {
        const double weight = map.weights[std::size_t(query) * count + key];
        if (weight > 0 && (withSink || !map.isSink(key)))
            looks.push_back({key, weight});
    }
    std::ranges::stable_sort(looks, std::greater(), &Glance::weight);
    const double least = looks.empty() ? 0 : faintest * looks[0].weight;
    std::erase_if(looks, [least](const Glance& look) { return look.weight < least; });
    return looks;
}

QString quoted(const std::string& token)
{
    const QString text = textOf(token).replace('\n', u'↵');
    return "“" + (text.trimmed().isEmpty() ? text : text.trimmed()) + "”";
}

QString sentenceFor(const AttentionMap& map, int query, const std::vector<Glance>& looks)
{
    QStringList strongest;
    for (const Glance& look : std::span(looks).first(std::min<std::size_t>(looks.size(), 3)))
        strongest << quoted(map.tokens[look.key]) +
                         (look.key > 0 && map.isSink(look.key) ? " (a sink) " : " ") +
                         formatNumber(100 * look.weight, look.weight < 0.1) + '%';
    return quoted(map.tokens[query]) + " looks at " + (looks.empty() ? "sinks alone" : strongest.join(", "));
}

} // namespace

TokenText::TokenText()
{
    setAccessibleName("Lit text");
    setReadOnly(true);
    setTextInteractionFlags(Qt::NoTextInteraction);
    setFocusPolicy(Qt::StrongFocus);
    setAcceptDrops(false);
    setUndoRedoEnabled(false);
    viewport()->setMouseTracking(true);
}

void TokenText::setMap(std::shared_ptr<const AttentionMap> map)
{
    const bool sameText = m_map && map && m_map->tokens == map->tokens;
    m_map = std::move(map);
    if (!sameText) {
        clear();
        m_starts = {0};
        QTextCursor cursor(document());
        cursor.beginEditBlock();
        QTextBlockFormat airy;
        airy.setLineHeight(135, QTextBlockFormat::ProportionalHeight);
        cursor.setBlockFormat(airy);
        for (std::size_t token = 0; m_map && token < m_map->tokens.size(); ++token) {
            cursor.insertText(textOf(m_map->tokens[token]));
            m_starts.push_back(cursor.position());
        }
        cursor.endEditBlock();
        moveCursor(QTextCursor::Start);
        m_query = static_cast<int>(m_starts.size()) - 2;
    }
    light();
}

void TokenText::setSinkShown(bool shown)
{
    m_sinkShown = shown;
    light();
}

void TokenText::setQuery(int query)
{
    if (query != m_query && query >= 0 && query + 1 < std::ssize(m_starts)) {
        m_query = query;
        light();
    }
}

QTextCursor TokenText::cursorOver(int token) const
{
    QTextCursor cursor(document());
    cursor.setPosition(m_starts[token + 1]);
    cursor.setPosition(m_starts[token], QTextCursor::KeepAnchor);
    return cursor;
}

QPoint TokenText::positionOf(int token) const
{
    return cursorRect(cursorOver(token)).center() + QPoint(2, 0);
}

void TokenText::light()
{
    if (!m_map || m_query < 0) {
        setExtraSelections({});
        emit described({});
        return;
    }
    const Theme& theme = currentTheme();
    const std::vector<Glance> looks = looksOf(*m_map, m_query, m_sinkShown);
    QList<ExtraSelection> lights;
    for (const Glance& look : looks) {
        const QColor colour = mixed(theme.surface, theme.accent, std::sqrt(look.weight / looks[0].weight));
        ExtraSelection& lit = lights.emplace_back(cursorOver(look.key));
        lit.format.setBackground(colour);
        lit.format.setForeground(readableOn(colour));
    }
    ExtraSelection& reader = lights.emplace_back(cursorOver(m_query));
    reader.format.setBackground(theme.series[1]);
    reader.format.setForeground(readableOn(theme.series[1]));
    reader.format.setFontUnderline(true);
    setExtraSelections(lights);
    emit described(sentenceFor(*m_map, m_query, looks));
}

void TokenText::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF point = event->position() + QPointF(0, verticalScrollBar()->value());
    const int letter = document()->documentLayout()->hitTest(point, Qt::ExactHit);
    if (letter >= 0)
        setQuery(static_cast<int>(std::ranges::upper_bound(m_starts, letter) - m_starts.begin()) - 1);
}

void TokenText::keyPressEvent(QKeyEvent* event)
{
    if (!m_map || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right)) {
        QTextEdit::keyPressEvent(event);
        return;
    }
    setQuery(m_query + (event->key() == Qt::Key_Left ? -1 : 1));
    scrollToQuery();
}

void TokenText::scrollToQuery()
{
    if (m_query < 0)
        return;
    if (const QPoint place = positionOf(m_query); !viewport()->rect().contains(place))
        verticalScrollBar()->setValue(verticalScrollBar()->value() + place.y() - viewport()->height() / 2);
}

void TokenText::changeEvent(QEvent* event)
{
    QTextEdit::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && m_map)
        light();
}

} // namespace ga::ui
