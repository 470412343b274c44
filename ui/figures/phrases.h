#pragma once

#include "core/decay/decay.h"
#include "core/profile/wording.h"
#include "ui/plots/marks.h"

/// What several figures say or mark in the same way.
namespace ga::ui {

/// More curves than this in one plot are drawn as bare lines.
constexpr std::size_t mostDetailedCurves = 12;

inline QString textOf(std::string_view text)
{
    return QString::fromUtf8(text);
}

/// "γ_Padé", with its subscript set low.
QString padeName();
/// "30…2000".
QString rangeText(Range range);
/// "0.71…0.86".
QString intervalText(Interval interval);
/// "γ = 0.75, R² 0.984 (good)".
QString gammaText(double gamma, double r2, bool graded = true);
/// "1 model", "42 models".
QString counted(std::ptrdiff_t count, const QString& noun);

/// A caption's sentence on how curves of this kind are measured.
QString protocolOf(CurveKind kind, const Profile& profile);
/// A caption's sentence on what was run, and with what.
QString originOf(const Profile& profile);
/// The same for several, after the warnings against comparing them.
QString originOf(const std::vector<Compared>& results, CurveKind kind);
/// distinctNames(), for Qt.
QStringList distinctTitles(const std::vector<Compared>& results);

Fill fillOf(Grade grade);

} // namespace ga::ui
