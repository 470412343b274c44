#include "ui/format.h"

#include <cmath>

namespace ga::ui {

QString formatNumber(double value, int decimals)
{
    return std::isfinite(value) ? QString::number(value, 'f', decimals).replace(u'-', u'−') : QString(u'–');
}

} // namespace ga::ui
