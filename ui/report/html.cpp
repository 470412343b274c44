#include "ui/report/html.h"

#include "core/experiments/common/stored.h"
#include "core/io/version.h"
#include "ui/export/export.h"
#include "ui/figures/phrases.h"
#include "ui/plots/heatmap/color_bar.h"

#include <QCryptographicHash>
#include <QFile>

namespace ga::ui {
namespace {

using Attributes = std::vector<std::pair<QString, QString>>;

QString escaped(const QString& text)
{
    return withoutScripts(text).replace(QChar(0), u' ').toHtmlEscaped();
}

QString opening(const QString& name, const Attributes& attributes)
{
    QString html = '<' + name;
    for (const auto& [key, value] : attributes)
        html += ' ' + key + "=\"" + escaped(value) + '"';
    return html + '>';
}

/// Around markup.
QString tag(const QString& name, const QString& html, const Attributes& attributes = {})
{
    return opening(name, attributes) + html + "</" + name + '>';
}

/// Around plain text.
QString textTag(const QString& name, const QString& text, const Attributes& attributes = {})
{
    return tag(name, escaped(text), attributes);
}

QString resource(const QString& name)
{
    QFile file(":/report/" + name);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

/// As an image, which can neither run nor fetch anything, and whose ids cannot clash with another's.
QString pictureOf(const Figure& figure, double width)
{
    const std::string svg = figureBytes(figure, ExportFormat::Svg,
                                        {.width = width, .fontSize = 9, .title = false, .caption = false});
    return "data:image/svg+xml;base64," + QByteArray::fromStdString(svg).toBase64();
}

QString figureHtml(const Figure& figure)
{
    const FigureInfo& info = figure.info();
    // A phone gets a drawing of its own, and not the same one shrunk.
    const QString picture =
        opening("source", {{"media", "(max-width: 560px)"}, {"srcset", pictureOf(figure, 85)}}) +
        opening("img", {{"src", pictureOf(figure, 130)}, {"alt", info.title + ". " + info.subtitle}});
    return tag("figure", textTag("h3", info.subtitle.isEmpty() ? info.title : info.subtitle) +
                             tag("picture", picture) +
                             textTag("figcaption", info.title + ". " + info.caption));
}

QString tableHtml(const ResultTable& table)
{
    QString head;
    for (const std::string& column : table.columns)
        head += tag("th", textTag("button", textOf(column)), {{"scope", "col"}});
    QString body;
    for (const std::vector<ResultCell>& row : table.rows) {
        QString cells;
        for (const ResultCell& cell : row)
            cells += textTag("td", textOf(cell.text),
                             std::isfinite(cell.number)
                                 ? Attributes{{"data-n", QString::number(cell.number, 'g', 9)}}
                                 : Attributes());
        body += tag("tr", cells) + '\n';
    }
    return textTag("h3", textOf(table.name)) +
           tag("div", tag("table", tag("thead", tag("tr", head)) + tag("tbody", body)),
               {{"class", "table"}, {"tabindex", "0"}});
}

json::value cellJson(const ClickableField::Cell& cell, const QColor& color)
{
    constexpr int digits = 5;
    if (cell.text.isEmpty())
        return nullptr;
    json::array traces;
    for (const auto& [name, points, fit] : cell.traces) {
        json::array pairs;
        for (const QPointF& point : points)
            pairs.emplace_back(json::array{
                point.x() == std::round(point.x()) ? point.x() : stored::rounded(point.x(), digits),
                stored::rounded(point.y(), digits)});
        traces.emplace_back(json::object{{"name", name.toStdString()},
                                         {"points", std::move(pairs)},
                                         {"gamma", stored::rounded(fit.gamma, digits)},
                                         {"logScale", stored::rounded(fit.logScale, digits)}});
    }
    return {{"text", cell.text.toStdString()},
            {"color", color.name().toStdString()},
            {"faded", cell.faded},
            {"marked", cell.marked},
            {"traces", std::move(traces)}};
}

/// The script draws it from this.
QString fieldHtml(const ClickableField& shown)
{
    const Field& field = shown.field;
    const ColorBar bar(shown.colors, field.quantity.centre, {});
    const std::vector<QColor> colors = bar.colors(lightTheme());
    json::array cells;
    for (std::size_t index = 0; index < shown.cells.size(); ++index) {
        const int level = bar.levelOf(static_cast<float>(field.cells[index].value));
        cells.push_back(cellJson(shown.cells[index], level < 0 ? lightTheme().border : colors[level]));
    }
    json::array ramp;
    for (int level = 0; level < ColorBar::levels; level += 7)
        ramp.emplace_back(colors[level].name().toStdString());
    const auto axisJson = [](const Axis& axis) {
        return json::object{{"title", axis.title.toStdString()},
                            {"log", axis.log},
                            {"low", orNull(axis.low)},
                            {"high", orNull(axis.high)}};
    };
    const json::object data{{"heads", field.heads},
                            {"first", shown.first},
                            {"cells", std::move(cells)},
                            {"ramp", std::move(ramp)},
                            {"colors", axisJson(shown.colors)},
                            {"x", axisJson(shown.x)},
                            {"y", axisJson(shown.y)}};
    // Single quotes around it spare the escape of its many double ones.
    const QString attribute =
        escaped(textOf(toJsonText(data))).replace("&quot;", "\"").replace('\'', "&#39;");
    return textTag("h3", "Every head") +
           textTag("p", shown.legend + " Click a head to see it.", {{"class", "hint"}}) +
           "<div class=\"explorer\" data-field='" + attribute +
           "'><noscript>This view needs JavaScript.</noscript></div>";
}

QString sectionHtml(const Section& section, const QString& id)
{
    QString html = textTag("p", section.kind, {{"class", "kind"}}) + textTag("h2", section.title) +
                   textTag("p", section.summary, {{"class", "summary"}});
    QString notes;
    for (const std::string& note : section.notes)
        notes += textTag("li", textOf(note));
    if (!notes.isEmpty())
        html += tag("ul", notes, {{"class", "notes"}});
    for (const auto& [runtime, line] : section.lines.named())
        html +=
            textTag("p", textOf(runtime), {{"class", "method"}}) + tag("pre", textTag("code", textOf(line)));
    if (section.field)
        html += fieldHtml(*section.field);
    QString figures;
    for (const FigurePtr& figure : section.figures)
        figures += figureHtml(*figure) + '\n';
    html += tag("div", figures, {{"class", "figures"}});
    for (const ResultTable& table : section.tables)
        html += tableHtml(table);
    if (!section.method.isEmpty())
        html += textTag("h3", "Method") + textTag("p", section.method, {{"class", "method"}});
    if (!section.command.isEmpty())
        html += textTag("p", "This repeats it, in a folder that holds the files that it names:",
                        {{"class", "method"}}) +
                tag("pre", textTag("code", section.command));
    return tag("section", html, {{"id", id}}) + '\n';
}

} // namespace

QString reportHtml(const std::vector<Section>& sections, const QString& title)
{
    const QString heading = title.isEmpty() ? "How attention falls off with distance" : title;
    const QString creator = "Gamma Atlas " + textOf(programVersion());
    const QString script = resource("report.js");
    const QString policy =
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" +
        QCryptographicHash::hash(script.toUtf8(), QCryptographicHash::Sha256).toBase64() + '\'';
    QString links;
    QString body;
    for (int number = 1; const Section& section : sections) {
        const QString id = QString("part-%1").arg(number++);
        links += tag("li", textTag("a", section.kind + ": " + section.title, {{"href", '#' + id}}));
        body += sectionHtml(section, id);
    }
    const QString head =
        opening("meta", {{"charset", "utf-8"}}) +
        opening("meta", {{"name", "generator"}, {"content", creator}}) +
        opening("meta", {{"http-equiv", "Content-Security-Policy"}, {"content", policy}}) +
        opening("meta", {{"name", "viewport"}, {"content", "width=device-width, initial-scale=1"}}) +
        opening("link", {{"rel", "icon"}, {"href", "data:,"}}) + textTag("title", heading) +
        tag("style", resource("report.css"));
    const QString header = textTag("h1", heading) + (sections.size() > 1 ? tag("nav", tag("ol", links)) : "");
    return "<!DOCTYPE html>\n" +
           tag("html",
               tag("head", head) + tag("body", tag("header", header) + tag("main", body) +
                                                   textTag("footer", "Made with " + creator +
                                                                         ". This page needs no network.") +
                                                   tag("script", script)),
               {{"lang", "en"}}) +
           '\n';
}

} // namespace ga::ui
