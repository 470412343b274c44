#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/experiments/context/context.h"

#include <QRegularExpression>

namespace ga {

std::vector<Stretch> parseStretches(const std::string& text)
{
    constexpr double largest = 1024;
    std::vector<Stretch> stretches;
    for (const QString& word :
         QString::fromStdString(text).split(QRegularExpression("[,;\\s]+"), Qt::SkipEmptyParts)) {
        const Stretch stretch{word.section(':', 0, 0).toLower().toStdString(),
                              word.section(':', 1).toDouble()};
        if ((stretch.kind != "linear" && stretch.kind != "ntk" && stretch.kind != "yarn") ||
            !(stretch.factor > 1 && stretch.factor <= largest) ||
            stretches.size() == limits::experimentSettings)
            fail("\"{:.40}\" is not a scaling. Write linear, ntk or yarn with a factor above 1, such as "
                 "yarn:4.",
                 word.toStdString());
        if (std::ranges::count(stretches, stretch) == 0)
            stretches.push_back(stretch);
    }
    return stretches;
}

std::string keyOf(const Stretch& stretch)
{
    return formatted("{}:{}", stretch.kind, stretch.factor);
}

std::string nameOf(const Stretch& stretch)
{
    if (stretch.kind.empty())
        return "unscaled";
    return formatted("{} × {}",
                     stretch.kind == "yarn"  ? "YaRN"
                     : stretch.kind == "ntk" ? "NTK"
                                             : "linear",
                     stretch.factor);
}

} // namespace ga
