#pragma once

#include <QString>

namespace ga::ui {

/// A number with a decimal point and a true minus sign in every locale; a dash if it is not finite.
QString formatNumber(double value, int decimals);

} // namespace ga::ui
