#pragma once

#include "core/atlas/filter.h"

#include <QWidget>

class QLineEdit;
class QPushButton;

namespace ga::ui {

class FilterChip;
class Segmented;

/// The one filter of all the atlas's views.
class AtlasFilterBar : public QWidget {
    Q_OBJECT

public:
    AtlasFilterBar();

    AtlasFilter filter() const;
    void setFamilies(const std::vector<std::string>& families);
    void clear();

signals:
    void changed();
    /// Down or Enter in the search box.
    void searchEnded();

private:
    void refresh();

    QLineEdit* m_search;
    Segmented* m_corpus;
    FilterChip* m_phase;
    FilterChip* m_family;
    FilterChip* m_attention;
    FilterChip* m_moe;
    FilterChip* m_position;
    FilterChip* m_grade;
    FilterChip* m_source;
    QPushButton* m_clear;
};

} // namespace ga::ui
