#include "ui/pages/model/model_page.h"

#include "core/library/measured.h"
#include "core/profile/head_table.h"
#include "core/profile/light_file.h"
#include "core/profile/loss_check.h"
#include "core/profile/wording.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/pages/model/examples_panel.h"
#include "ui/pages/model/fit_panel.h"
#include "ui/pages/model/heads_panel.h"
#include "ui/pages/model/map_panel.h"
#include "ui/pages/model/plan_panel.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

#include <QSettings>
#include <QStackedWidget>

namespace ga::ui {

namespace {

enum Tab { HeadsTab, MapTab, PlanTab };

std::vector<Readout> headlineOf(const Profile& profile, const Analysis& analysis)
{
    const Decay& pairs = analysis.pairs;
    std::vector<Readout> readouts{
        {"γ", formatNumber(pairs.fit.gamma, 3), intervalText(shownInterval(pairs.ci, pairs.ciFit).ends)},
        {"Grade", capitalised(textOf(gradeName(pairs))), "R² " + formatNumber(pairs.fit.r2, 3)}};
    if (profile.loss)
        readouts.push_back({"Loss", formatNumber(profile.loss->nats, 2),
                            "guessing " + formatNumber(guessingLoss(profile.model), 1)});
    return readouts;
}

QString detailsOf(const Analysis& analysis)
{
    const std::string atlas = explainAtlasGamma(analysis);
    if (atlas.empty())
        return {};
    const Prediction& predicted = analysis.prediction;
    QString text = textOf(atlas) + ' ' + textOf(explainTwoGammas());
    if (std::isfinite(predicted.horizon))
        text += QString(" The horizon is %1 tokens (%2).")
                    .arg(wholeText(predicted.horizon), textOf(standing::horizon));
    if (std::isfinite(predicted.window))
        text += QString(" D_f is %1 tokens (%2).").arg(wholeText(predicted.window), textOf(standing::window));
    return text;
}

} // namespace

ModelPage::ModelPage(Workspace& workspace)
    : Page(workspace), m_picker(new TitleChoice("Profile")), m_description(new ElidedLabel("muted")),
      m_headline(new Readouts("Result", Readouts::Look::Strip)),
      m_tab(new Segmented("Model view", {"Heads", "Attention map", "Plan the cache"})),
      m_paragraph(new Prose), m_notes(new Prose({}, "caption")), m_details(new Prose({}, "caption")),
      m_showDetails(button("Details")), m_measureAgain(button("Measure it again")),
      m_heads(new HeadsPanel(m_session)), m_examples(new ExamplesPanel(m_session)),
      m_fit(new FitPanel(workspace, m_session)), m_map(new MapPanel(m_session, workspace.engine())),
      m_plan(new PlanPanel(workspace, m_session)), m_tabs(new QStackedWidget), m_stack(new QStackedWidget)
{
    layOut();
    connect(&workspace, &Workspace::changed, this, &ModelPage::listFiles);
    connect(&workspace, &Workspace::profileWanted, this, [this](const std::filesystem::path& file) {
        open(file);
        emit wanted();
    });
    connect(&workspace, &Workspace::headWanted, this, [this](const std::filesystem::path& file, int cell) {
        open(file);
        m_wantedHeads = {cell};
        m_tab->setCurrent(HeadsTab);
        emit wanted();
    });
    connect(&workspace, &Workspace::headResultWanted, this,
            [this](const std::filesystem::path& file, const std::shared_ptr<const ExperimentResult>& result) {
                open(file, result);
                m_tab->setCurrent(HeadsTab);
                emit wanted();
            });
    connect(&workspace, &Workspace::headResultAdded, this, [this] {
        if (!m_file.empty())
            open(m_file);
    });
    connect(m_picker, &QComboBox::activated, this,
            [this] { open(m_picker->currentData().toString().toStdString()); });
    connect(&m_session, &ProfileSession::opened, this, &ModelPage::showFile);
    connect(&m_session, &ProfileSession::refitted, this, &ModelPage::showResult);
    connect(&m_session, &ProfileSession::failed, this, [this](const QString& failure) {
        // Whatever is still on the page must stand under its own name.
        m_picker->setCurrentIndex(m_picker->findData(textOf(m_session.contents().file.native())));
        emit this->workspace().message({failure, true});
    });
    connect(m_tab, &Segmented::changed, m_tabs, &QStackedWidget::setCurrentIndex);
    connect(m_heads, &HeadsPanel::selectionChanged, this, &ModelPage::select);
    connect(m_heads, &HeadsPanel::headOpened, this, [this](int head) {
        select({head});
        if (m_session.profile())
            m_tab->setCurrent(MapTab);
    });
    connect(m_heads, &HeadsPanel::rolesWanted, this, [this] {
        emit this->workspace().setupWanted("heads", referenceTo(m_session.profile()->identity), {});
    });
    connect(m_heads, &HeadsPanel::ablationWanted, this, &ModelPage::ablate);
    connect(m_examples, &ExamplesPanel::ablationWanted, this, [this] { ablate(m_selection); });
    connect(m_examples, &ExamplesPanel::mapWanted, this, [this](const Example& example) {
        m_tab->setCurrent(MapTab);
        m_map->showPassage(example);
    });
    connect(m_heads, &HeadsPanel::tableWanted, this, &ModelPage::saveTable);
    connect(m_fit, &FitPanel::modelWanted, this, [this] { select({}); });
    connect(m_map, &MapPanel::headChosen, this, [this](int head) { select({head}); });
}

const Task* ModelPage::longTask() const
{
    return &m_plan->task();
}

void ModelPage::layOut()
{
    m_paragraph->setAccessibleName("What it means");
    m_details->setAccessibleName("Details of the result");
    m_details->hide();
    m_showDetails->setToolTip("The atlas γ, its phase, and what is predicted from it");
    m_measureAgain->setToolTip("With every sink apart. This profile stays as it is.");
    for (QPushButton* link : {m_showDetails, m_measureAgain})
        setRole(link, "link");
    connect(m_showDetails, &QPushButton::clicked, this,
            [this] { m_details->setVisible(m_details->isHidden()); });
    connect(m_measureAgain, &QPushButton::clicked, this,
            [this] { emit workspace().runWanted(referenceTo(m_session.profile() -> identity)); });
    // A head's examples take the place of these words, so the field stays where it was clicked.
    QWidget* words =
        card(column({m_paragraph, m_notes, row({stretch, m_measureAgain, m_showDetails}), m_details}, 3));
    QWidget* side =
        panel(column({words, {card(column({m_examples})), 1}, {card(column({m_fit})), 1}}, gutter));
    m_examples->parentWidget()->hide();
    m_tabs->addWidget(split("model", Qt::Horizontal, {card(column({m_heads})), 1}, {side, 1}));
    m_tabs->addWidget(m_map);
    m_tabs->addWidget(m_plan);

    m_stack->addWidget(new QWidget); // until the first profile is read
    QBoxLayout* name = column({row({m_picker, stretch}), m_description}, 0);
    QToolButton* report = iconButton("Save a report of the profile", "note");
    connect(report, &QToolButton::clicked, this,
            [this] { askToReport(this, workspace(), {m_session.contents().file}); });
    connect(&m_session, &ProfileSession::opened, report,
            [this, report] { report->setEnabled(m_session.profile() != nullptr); });
    m_stack->addWidget(
        panel(column({row({{name, 1}, m_headline, row({m_tab, report}, 4)}, 24), {m_tabs, 1}}, 10)));
    setLayout(column({m_stack}));
}

void ModelPage::saveTable(const std::vector<int>& cells)
{
    const auto textOf = [analyzer = *m_session.contents().analyzer, options = m_session.options(),
                         cells](TableFormat format) {
        const Analysis analysis = analyzer.fitWithIntervals(options);
        std::vector<HeadResult> heads(cells.size());
        std::ranges::transform(cells, heads.begin(), [&](int cell) { return *analysis.headInCell(cell); });
        return headTable(analyzer.profile(), analysis, heads, format);
    };
    askToSaveTable(this, workspace(), "heads", textOf);
}

void ModelPage::showEvent(QShowEvent*)
{
    // While the library is being read, the example must not take the place of the user's last profile.
    if (m_file.empty() && !workspace().isBusy())
        listFiles();
}

void ModelPage::listFiles()
{
    m_picker->clear();
    const auto offer = [this](const LibraryEntry& entry, const std::string& origin) {
        m_picker->addItem(textOf(entry.title + "  ·  " + entry.input + origin), textOf(entry.file.native()));
        m_picker->setItemData(m_picker->count() - 1, textOf(entry.title), TitleChoice::titleRole);
    };
    for (const LibraryEntry& entry : workspace().contents().entries) {
        if (entry.kind != EntryKind::ImportedTable)
            offer(entry, {});
    }
    const bool anyOwn = m_picker->count() > 0;
    if (anyOwn)
        m_picker->insertSeparator(m_picker->count());
    for (const LibraryEntry& entry : measuredEntries())
        offer(entry, "  ·  measured");
    if (!anyOwn && m_file.empty() && !isVisible())
        return;
    const QString wanted =
        m_file.empty() ? QSettings().value("window/profile").toString() : textOf(m_file.native());
    const int fallback = anyOwn ? 0 : m_picker->findData(firstExample);
    m_picker->setCurrentIndex(
        std::max({0, m_picker->findData(wanted) < 0 ? fallback : m_picker->findData(wanted)}));
    const LibraryEntry& entry = *workspace().entry(m_picker->currentData().toString().toStdString());
    const ProfileSession::Contents& shown = m_session.contents();
    if (entry.file != m_file || (entry.file == shown.file && entry.label != shown.label))
        open(entry.file);
}

void ModelPage::open(const std::filesystem::path& file, const std::shared_ptr<const ExperimentResult>& result)
{
    m_file = file;
    m_wantedHeads.clear();
    m_session.open(file, result);
}

void ModelPage::showFile(bool another)
{
    const ProfileSession::Contents& contents = m_session.contents();
    const Profile* profile = m_session.profile();
    QSettings().setValue("window/profile", textOf(contents.file.native()));
    m_picker->setCurrentIndex(m_picker->findData(textOf(contents.file.native())));
    m_description->setText(profile ? capitalised(textOf(describeInput(profile->input))) + " · " +
                                         textOf(profile->input.description) +
                                         (profile->model.contextLimit > 0
                                              ? " · trained on " + wholeText(profile->model.contextLimit)
                                              : "") +
                                         (isMeasuredPath(contents.file) ? " · comes with the program" : "")
                                   : contents.fields[0].origin);
    m_notes->setProse(joined(contents.notes, " "));
    m_notes->setHidden(contents.notes.empty());
    for (QWidget* needsCurves : std::initializer_list<QWidget*>{m_tab, m_headline, m_fit->parentWidget()})
        needsCurves->setVisible(profile != nullptr);
    const bool hasCache = profile && !profile->model.encoder;
    m_tab->option(PlanTab)->setVisible(hasCache);
    if (!profile || (!hasCache && m_tab->current() == PlanTab))
        m_tab->setCurrent(HeadsTab);
    if (!m_wantedHeads.empty()) {
        m_selection = std::exchange(m_wantedHeads, {});
        another = false;
    }
    // A file can be replaced by one of another shape under the same name.
    const bool fits =
        std::ranges::all_of(m_selection, [&](int id) { return profile && contents.analysis.headInCell(id); });
    select(another || !fits ? QList<int>() : m_selection);
    showResult();
    m_stack->setCurrentIndex(1);
}

void ModelPage::showResult()
{
    const Profile* profile = m_session.profile();
    const QString details = profile ? detailsOf(m_session.analysis()) : QString();
    m_details->setProse(details);
    m_details->setVisible(!m_details->isHidden() && !details.isEmpty());
    m_showDetails->setVisible(!details.isEmpty());
    m_measureAgain->setVisible(profile && profile->firstSinkOnly());
    if (profile)
        m_headline->setReadouts(headlineOf(*profile, m_session.analysis()));
    m_paragraph->setProse(
        profile ? textOf(explain(*profile, m_session.analysis())) +
                      (m_session.contents().standing.isEmpty() ? "" : ' ' + m_session.contents().standing)
                : "An imported field has each head's atlas γ, but no curves to refit. Add the "
                  "model itself to see its fits and its attention.");
}

void ModelPage::select(const QList<int>& heads)
{
    m_selection = heads;
    m_heads->setSelection(m_selection);
    m_fit->setSelection(m_selection);
    const bool one =
        m_selection.size() == 1 && m_session.profile() && m_session.analysis().headInCell(m_selection[0]);
    if (one)
        m_examples->setHead(m_selection[0]);
    m_examples->parentWidget()->setVisible(one);
    m_paragraph->parentWidget()->setVisible(!one);
    if (!m_selection.empty() && m_session.profile())
        m_map->setHead(m_selection.back());
}

void ModelPage::ablate(const QList<int>& heads)
{
    QStringList names;
    for (const int id : heads) {
        if (const HeadResult* head = m_session.analysis().headInCell(id))
            names << headText(head->layer, head->head);
    }
    emit workspace().setupWanted("ablate", referenceTo(m_session.profile() -> identity),
                                 {{"--head", names.join(", ")}});
}

} // namespace ga::ui
