#pragma once

#include "ui/shell/page_list.h"

#include <QFrame>

class QButtonGroup;

namespace ga::ui {

class Appearance;

/// The pages, the progress of whatever runs on them, and the theme.
class Sidebar : public QFrame {
    Q_OBJECT

public:
    Sidebar(const std::vector<PageEntry>& pages, Appearance& appearance);

    void setCurrent(int index);

signals:
    void chosen(int index);

private:
    QButtonGroup* m_pages;
};

} // namespace ga::ui
