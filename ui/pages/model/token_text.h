#pragma once

#include "core/profile/attention_map.h"

#include <QTextEdit>

#include <memory>

namespace ga::ui {

/// A map's text, in which the tokens light up by how much one of them attends to each.
class TokenText : public QTextEdit {
    Q_OBJECT

public:
    TokenText();

    void setMap(std::shared_ptr<const AttentionMap> map);
    void setSinkShown(bool shown);
    /// Lights the text by where this token looks.
    void setQuery(int query);
    void scrollToQuery();
    int query() const { return m_query; }
    /// The middle of a token's first letter, in the viewport.
    QPoint positionOf(int token) const;

signals:
    /// Names the token and the keys that it looks at most.
    void described(const QString& sentence);

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QTextCursor cursorOver(int token) const;
    void light();

    std::shared_ptr<const AttentionMap> m_map;
    std::vector<int> m_starts; ///< each token's place in the document, and then its end
    int m_query = -1;
    bool m_sinkShown = false;
};

} // namespace ga::ui
