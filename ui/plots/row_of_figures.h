#pragma once

#include "ui/plots/figure.h"

namespace ga::ui {

/// Side by side, each under its own title.
FigurePtr rowOfFigures(FigureInfo info, std::vector<FigurePtr> figures);

} // namespace ga::ui
