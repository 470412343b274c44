#include "ui/figures/phrases.h"

#include "core/base/format.h"
#include "ui/format.h"
#include "ui/plots/figure.h"

#include <QStringList>

namespace ga::ui {
namespace {

QString runText(const Profile& profile, const std::string& name)
{
    QString model = textOf(name);
    if (!profile.identity.revision.empty())
        model += " at " + textOf(profile.identity.revision);
    if (profile.run.thetaScale != 1)
        model += " with θ × " + QString::number(profile.run.thetaScale);
    return model + " on " + textOf(describeInput(profile.input)) +
           (profile.firstSinkOnly() ? ", " + textOf(firstSinkLabel) : "");
}

} // namespace

QString padeName()
{
    return "γ" + subscript("Padé");
}

QString rangeText(Range range)
{
    return QString("%1…%2").arg(range.low).arg(range.high);
}

QString intervalText(Interval interval)
{
    return interval.valid() ? formatNumber(interval.low, 2) + "…" + formatNumber(interval.high, 2) : "–";
}

QString gammaText(double gamma, double r2, bool graded)
{
    if (!std::isfinite(gamma))
        return "no fit";
    return QString("γ = %1, R² %2 (%3)")
        .arg(formatNumber(gamma, 3), formatNumber(r2, 3), textOf(gradeName(r2, graded)));
}

QString counted(std::ptrdiff_t count, const QString& noun)
{
    return QString::fromStdString(ga::counted(count, noun.toStdString()));
}

QString protocolOf(CurveKind kind, const Profile& profile)
{
    if (kind == CurveKind::Pairs)
        return QString("A(d) is the mean weight over all query–key pairs at distance d, %1 left out.")
            .arg(profile.firstSinkOnly() ? "only the first token" : "every sink");
    const int width = profile.run.anchorWidth;
    return QString("For the atlas γ, A(d) is the weight from the query d tokens later to %1.")
        .arg(width == 1 ? QString("key 49") : QString("each of the %1 keys around key 49").arg(width));
}

QString originOf(const Profile& profile)
{
    return QString("Measured with Gamma Atlas %1: %2.")
        .arg(textOf(profile.run.programVersion), runText(profile, profile.identity.name));
}

QString originOf(const std::vector<Compared>& results, CurveKind kind)
{
    QString warnings;
    for (const std::string& warning : comparisonWarnings(results, kind))
        warnings += textOf(warning) + u' ';
    const std::vector<std::string> names =
        toldApart(results, [](const Profile& profile) { return profile.identity.name; });
    QStringList runs;
    for (std::size_t index = 0; index < std::min(results.size(), mostDetailedCurves); ++index)
        runs << runText(results[index].profile, names[index]);
    if (results.size() > mostDetailedCurves)
        runs << QString("and %1 more").arg(results.size() - mostDetailedCurves);
    return warnings + "Measured with Gamma Atlas: " + runs.join("; ") + u'.';
}

QStringList distinctTitles(const std::vector<Compared>& results)
{
    QStringList titles;
    for (const std::string& name : distinctNames(results))
        titles << textOf(name);
    return titles;
}

Fill fillOf(Grade grade)
{
    return grade == Grade::Good ? Fill::Solid : grade == Grade::Coarse ? Fill::Half : Fill::Hollow;
}

} // namespace ga::ui
