#pragma once

#include <QString>

#include <vector>

namespace ga::ui {

struct Term {
    QString name;
    QString pattern; ///< a regular expression for its spellings in running text
    QString meaning;
};

const std::vector<Term>& glossary();

/// A place where a text uses a term.
struct Mention {
    qsizetype start = 0;
    qsizetype length = 0;
    const Term* term = nullptr;
};

/// The first mention of each term in `text`, in reading order.
std::vector<Mention> mentionsIn(const QString& text);

/// `text` escaped for a rich-text label, with the subscripts of γ_Padé and D_f lowered.
QString typeset(const QString& text);

/// A tooltip that explains the terms in `text`; empty if it has none.
QString termsTip(const QString& text);

/// A tooltip that shows `text` as it is, even if it looks like markup.
QString plainTip(const QString& text);

} // namespace ga::ui
