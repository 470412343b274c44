#include "ui/figures/map/map_figure.h"

#include "ui/figures/phrases.h"
#include "ui/plots/heatmap/heatmap.h"

namespace ga::ui {
QString tokenLabel(const std::string& token)
{
    const QString text = textOf(token).replace(u'\n', "\\n").replace(u'\t', "\\t").trimmed();
    return text.isEmpty() ? QString("·") : text;
}

FigurePtr mapFigure(const AttentionMap& map, bool showSink)
{
    const int count = static_cast<int>(map.tokens.size());
    QStringList labels;
    for (const std::string& token : map.tokens)
        labels << tokenLabel(token);

    // The scale ends near the weight that a query would give each key if it favoured none.
    const double faintest = std::pow(10.0, -std::max(2.0, std::ceil(std::log10(std::max(count, 1)) - 0.3)));
    Heatmap heatmap{
        .rows = count,
        .columns = count,
        .values = map.weights,
        .rowTitle = "Query",
        .columnTitle = "Key",
        .rowLabels = labels,
        .columnLabels = labels,
        .wordLabels = true,
        .colors = {.title = "Attention weight", .log = true, .low = faintest, .include = {10 * faintest}},
        .square = true};
    std::vector<int> sinks;
    for (int key = 0; key < count; ++key) {
        if (map.isSink(key))
            sinks.push_back(key);
    }
    if (showSink)
        heatmap.colors.high = 1;
    for (int query = 0; query < count; ++query) {
        float* row = &heatmap.values[size_t(query) * count];
        if (!map.encoder)
            std::fill(row + query + 1, row + count, NAN);
        for (const int key : showSink ? std::vector<int>() : sinks)
            row[key] = NAN;
    }
    // On the diagonal, where a sink's column starts.
    Heatmap::Badge marks{.name = "sink", .marker = Marker::Diamond, .keepsSize = true};
    for (const int key : sinks)
        marks.cells.push_back(key * count + key);
    heatmap.badges = {marks};
    heatmap.tip = [labels, sinks](int query, int key, float weight) {
        return QString("“%1” to “%2”\nquery %3, key %4\n%5")
            .arg(labels[query], labels[key], QString::number(query),
                 QString::number(key) + (std::ranges::binary_search(sinks, key) ? ", a sink" : ""),
                 std::isnan(weight) ? "masked or hidden" : "weight " + QString::number(weight, 'g', 3));
    };

    QStringList caption{"Each row is one query's attention over the keys, on a log scale."};
    if (!showSink)
        caption << "The sinks are hidden, and rows are not renormalised.";
    if (!map.sinks.empty()) {
        QStringList named;
        for (const int key : std::span(map.sinks).first(std::min<std::size_t>(map.sinks.size(), 4)))
            named << QString("“%1” at %2").arg(labels[key], QString::number(key));
        caption << "This layer has " + counted(std::ssize(map.sinks), "further sink") +
                       " here: " + named.join(", ") +
                       (named.size() < std::ssize(map.sinks) ? " and more." : ".");
    }
    if (count > 128)
        caption << "Where several tokens share a cell, it shows their largest weight.";
    for (const std::string& note : map.notes)
        caption << textOf(note);
    heatmap.info = {.name = "map",
                    .title =
                        textOf(map.modelName) + QString(": layer %1, head %2").arg(map.layer).arg(map.head),
                    .subtitle = "Attention over " + counted(count, "token"),
                    .caption = caption.join(u' ') + " Measured with Gamma Atlas.",
                    .aspect = 0.9};
    return heatmapFigure(std::move(heatmap));
}

} // namespace ga::ui
