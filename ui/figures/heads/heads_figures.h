#pragma once

#include "core/experiments/heads/heads.h"
#include "ui/plots/figure.h"

namespace ga::ui {

FigurePtr rolesFigure(const HeadsResult& result);

} // namespace ga::ui
