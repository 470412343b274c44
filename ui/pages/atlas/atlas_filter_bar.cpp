#include "ui/pages/atlas/atlas_filter_bar.h"

#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QShortcut>

namespace ga::ui {

namespace {
constexpr int bothCorpora = 2;
}

AtlasFilterBar::AtlasFilterBar()
    : m_search(searchBox("Search the atlas", "Search models")),
      m_corpus(new Segmented("Corpus", {"Text", "Random", "Both"}, bothCorpora)),
      m_phase(new FilterChip("Phase", {"Phase A", "Phase B"})), m_family(new FilterChip("Family")),
      m_attention(new FilterChip("Attention", {"MHA", "GQA", "MQA"})),
      m_moe(new FilterChip("MoE", {"MoE only", "Dense only"})),
      m_position(new FilterChip("Position", {"Rotary", "ALiBi", "Learned"})),
      m_grade(new FilterChip("Grade", {"Good", "Coarse", "Poor"})),
      m_source(new FilterChip("Source", {"Published", "Measured", "Mine"})), m_clear(linkButton("Clear"))
{
    m_search->setMinimumWidth(110);
    m_search->setMaximumWidth(240);
    setLayout(row({{m_search, 100},
                   m_corpus,
                   m_phase,
                   m_family,
                   m_attention,
                   m_moe,
                   m_position,
                   m_grade,
                   m_source,
                   m_clear,
                   stretch},
                  6));
    m_clear->hide();

    connect(m_search, &QLineEdit::textChanged, this, &AtlasFilterBar::refresh);
    connect(m_search, &QLineEdit::returnPressed, this, &AtlasFilterBar::searchEnded);
    connect(new QShortcut(Qt::Key_Down, m_search, nullptr, nullptr, Qt::WidgetShortcut),
            &QShortcut::activated, this, &AtlasFilterBar::searchEnded);
    connect(m_corpus, &Segmented::changed, this, &AtlasFilterBar::refresh);
    for (const FilterChip* chip : findChildren<FilterChip*>())
        connect(chip, &FilterChip::changed, this, &AtlasFilterBar::refresh);
    connect(m_clear, &QPushButton::clicked, this, &AtlasFilterBar::clear);
}

AtlasFilter AtlasFilterBar::filter() const
{
    return {
        .search = m_search->text().toStdString(),
        .family = m_family->value().toStdString(),
        .attention = m_attention->among({AttentionKind::Mha, AttentionKind::Gqa, AttentionKind::Mqa}),
        .moe = m_moe->among({true, false}),
        .position =
            m_position->among({PositionScheme::Rotary, PositionScheme::Alibi, PositionScheme::Learned}),
        .grade = m_grade->among({Grade::Good, Grade::Coarse, Grade::Poor}),
        .corpus = m_corpus->current() == bothCorpora ? std::optional<Corpus>()
                                                     : static_cast<Corpus>(m_corpus->current()),
        .source = m_source->among({Source::Published, Source::Measured, Source::Mine}),
        .phase = m_phase->among({Phase::A, Phase::B}),
    };
}

void AtlasFilterBar::setFamilies(const std::vector<std::string>& families)
{
    QStringList names;
    for (const std::string& family : families)
        names << textOf(family);
    m_family->setValues(names);
}

void AtlasFilterBar::clear()
{
    {
        const QSignalBlocker once(this);
        for (FilterChip* chip : findChildren<FilterChip*>())
            chip->clear();
        m_search->clear();
        m_corpus->setCurrent(bothCorpora);
    }
    refresh();
}

void AtlasFilterBar::refresh()
{
    m_clear->setVisible(filter() != AtlasFilter{});
    emit changed();
}

} // namespace ga::ui
