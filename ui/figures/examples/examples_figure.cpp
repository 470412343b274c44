#include "ui/figures/examples/examples_figure.h"

#include "core/io/csv.h"
#include "core/profile/field.h"
#include "core/profile/head_words.h"
#include "ui/figures/phrases.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/plots/canvas.h"

#include <numeric>
#include <ranges>
#include <utility>

namespace ga::ui {
namespace {

struct MarkedText {
    explicit MarkedText(const Excerpt& excerpt)
        : before(textOf(visibleText(excerpt.before))), token(textOf(visibleText(excerpt.token))),
          after(textOf(visibleText(excerpt.after)))
    {
        if (token.size() > 1 && token.startsWith(u' ') && !token.trimmed().isEmpty())
            before += std::exchange(token, token.mid(1)).left(1);
        if (token.trimmed().isEmpty())
            token = "·";
    }

    QString whole() const { return before + '[' + token + ']' + after; }

    QString before, token, after;
};

struct PassageLine {
    int id = 0;
    QString weight;
    int distance = 0;
    MarkedText query, key;
};

class PassagesFigure : public Figure {
public:
    using Groups = std::vector<std::pair<QString, std::vector<PassageLine>>>;

    PassagesFigure(FigureInfo info, Groups groups, QStringList footer)
        : Figure(std::move(info)), m_groups(std::move(groups)), m_footer(std::move(footer))
    {
    }

private:
    static constexpr double pitch = 1.45; ///< of the lines, in ems

    /// How many lines of each group fit in so many, beside their headings. The first group gets more.
    std::vector<std::size_t> shares(int room) const
    {
        std::vector<std::size_t> counts(m_groups.size());
        room -= static_cast<int>(m_groups.size());
        for (std::size_t turn = 0; room > 0 && turn < 200; ++turn) {
            const std::size_t group = turn % (m_groups.size() + 1) % m_groups.size();
            if (counts[group] < m_groups[group].second.size()) {
                ++counts[group];
                --room;
            }
        }
        return counts;
    }

    void draw(Canvas& canvas, QRectF area) const override
    {
        const double em = canvas.em;
        const TextStyle small = canvas.muted(labelText);
        for (const QString& line : m_footer | std::views::reverse) {
            canvas.text(canvas.elided(line, area.width(), small), area.bottomLeft(),
                        Qt::AlignLeft | Qt::AlignBottom, small);
            area.setBottom(area.bottom() - canvas.lineHeight(small) - 0.1 * em);
        }
        canvas.scene.plot = area;
        if (m_groups.empty())
            return;
        const std::vector<std::size_t> counts = shares(static_cast<int>(area.height() / (pitch * em)));
        const double lines =
            std::accumulate(counts.begin(), counts.end(), static_cast<double>(counts.size()));
        const double step = std::min(1.3 * pitch * em, area.height() / lines);
        const double first = area.left() + canvas.width("Strongest", small) * 0.7;
        const double width = (area.right() - first - canvas.width("Apart", small) - 0.8 * em) / 2;
        double y = area.top() + step / 2;
        for (std::size_t group = 0; group < m_groups.size(); ++group) {
            canvas.text(m_groups[group].first, {area.left(), y}, Qt::AlignLeft,
                        {labelText, canvas.theme.muted, true});
            if (group == 0) {
                canvas.text("From", {first + tokenPlace * width, y}, Qt::AlignLeft, small);
                canvas.text("At", {first + (1 + tokenPlace) * width, y}, Qt::AlignLeft, small);
                canvas.text("Apart", {area.right(), y}, Qt::AlignRight, small);
            }
            canvas.rule({area.left(), y + step / 2}, {area.right(), y + step / 2}, canvas.theme.border);
            for (const PassageLine& line : std::span(m_groups[group].second).first(counts[group])) {
                y += step;
                const QRectF box(area.left(), y - step / 2, area.width(), step);
                if (canvas.view.selection.contains(line.id))
                    canvas.painter.fillRect(box, canvas.theme.selection);
                canvas.text(line.weight, {area.left(), y}, Qt::AlignLeft, small);
                drawPassage(canvas, line.query, {first, y}, width, canvas.theme.series[1]);
                drawPassage(canvas, line.key, {first + width, y}, width, canvas.theme.accent);
                canvas.text(QString::number(line.distance), {area.right(), y}, Qt::AlignRight, small);
                canvas.scene.items.push_back({line.id, box,
                                              QString("Weight %1\nfrom %2\nat %3")
                                                  .arg(line.weight, line.query.whole(), line.key.whole()),
                                              false});
            }
            y += step;
        }
    }

    /// The marked tokens of all lines start at one place, so the eye can run down them.
    static void drawPassage(Canvas& canvas, const MarkedText& text, QPointF left, double width,
                            const QColor& color)
    {
        const TextStyle plain{smallText};
        const double pad = 0.15 * canvas.em;
        const double start = left.x() + tokenPlace * width;
        const double end = left.x() + width - 0.6 * canvas.em;
        const QString before = canvas.cut(text.before, Qt::ElideLeft, start - left.x() - 2 * pad, plain);
        const QString token = canvas.elided(text.token, end - start, plain);
        const QRectF mark =
            canvas.box(token, {start, left.y()}, Qt::AlignLeft, plain).adjusted(-pad, 0, pad, 0);
        const QColor ground = mixed(canvas.theme.surface, color, 0.35);
        canvas.painter.fillRect(mark, ground);
        if (!before.isEmpty())
            canvas.text(before, {mark.left() - pad / 2, left.y()}, Qt::AlignRight, plain);
        canvas.text(token, {start, left.y()}, Qt::AlignLeft, plain);
        const QString after = canvas.cut(text.after, Qt::ElideRight, end - mark.right(), canvas.muted());
        if (!after.isEmpty())
            canvas.text(after, {mark.right() + pad / 2, left.y()}, Qt::AlignLeft, canvas.muted());
    }

    static constexpr double tokenPlace = 0.62; ///< of a passage's width

    Groups m_groups;
    QStringList m_footer;
};

} // namespace

FigurePtr passagesFigure(FigureInfo info, const std::vector<ExampleGroup>& groups, const Excerpts& excerpts,
                         QStringList footer)
{
    PassagesFigure::Groups lines;
    std::string csv = csvLine({"list", "sequence", "query", "key", "weight", "query_passage", "key_passage"});
    int id = 0;
    for (const auto& [title, examples, sign] : groups) {
        if (!examples.empty())
            lines.emplace_back().first = title;
        for (const auto& [sequence, query, key, weight] : examples) {
            const PassageLine& line = lines.back().second.emplace_back(
                id++, sign + formatNumber(weight, 2), std::abs(query - key),
                MarkedText(excerpts.at(sequence, query)), MarkedText(excerpts.at(sequence, key)));
            csv += csvLine({title.toStdString(), sequence, query, key, double{weight},
                            line.query.whole().toStdString(), line.key.whole().toStdString()});
        }
    }
    footer.removeIf([](const QString& line) { return line.endsWith(u' '); });
    info.csv = [csv] { return csv; };
    info.aspect = 0.62;
    return std::make_shared<PassagesFigure>(std::move(info), std::move(lines), std::move(footer));
}

FigurePtr examplesFigure(const Profile& profile, const HeadResult& head)
{
    const HeadExamples* examples = examplesOf(profile, head);
    if (!examples)
        return nullptr;
    const std::string_view role = nameOf(roleOf(head));
    const Excerpts& text = profile.excerpts;
    return passagesFigure({.name = "examples",
                           .title = textOf(profile.title()) + ": head " + headText(head.layer, head.head) +
                                    (role.empty() ? "" : ", " + textOf(role)),
                           .subtitle = textOf(describeHead(head)),
                           .caption = "Its strongest weights outside the sinks and the query's own token, "
                                      "and those from 64 tokens on. " +
                                      textOf(remarkOnExamples(profile)) + originOf(profile)},
                          {{"Strongest", examples->strongest}, {"Far", examples->far}}, text,
                          {"Looks most from " + textOf(text.tokenList(examples->from)),
                           "Looks most at " + textOf(text.tokenList(examples->at))});
}

} // namespace ga::ui
