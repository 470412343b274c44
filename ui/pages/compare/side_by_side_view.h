#pragma once

#include "ui/pages/compare/overlay_view.h"

#include <array>

class QLabel;

namespace ga::ui {

class Prose;

/// Two models whose heads cannot be matched: which looks farther, their fields and their curves.
class SideBySideView : public QWidget {
    Q_OBJECT

public:
    SideBySideView();

    void setOutlines(const Outline& a, const Outline& b);

private:
    Prose* m_answer;
    Notice* m_warnings;
    std::array<QLabel*, 2> m_names;
    std::array<PlotView*, 2> m_fields;
    PlotView* m_curves;
};

} // namespace ga::ui
