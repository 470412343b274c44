#include "ui/pages/model/model_page.h"

#include "core/library/measured.h"
#include "core/profile/light_file.h"
#include "core/profile/wording.h"
#include "ui/figures/words.h"
#include "ui/pages/model/experiment_panel.h"
#include "ui/pages/model/field_tab.h"
#include "ui/pages/model/map_panel.h"
#include "ui/pages/model/overview_panel.h"
#include "ui/pages/model/plan_panel.h"
#include "ui/pages/results/experiment_setup.h"
#include "ui/pages/sharing.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/input_picker.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/work/workspace.h"

#include <QSettings>
#include <QStackedWidget>

namespace ga::ui {
namespace {

/// After the first, they are in the order of Topic.
enum ModelPart { OverviewPart, HeadsPart, ContextPart, CachePart };

QString descriptionOf(const Profile& profile, const std::filesystem::path& file)
{
    QStringList parts{capitalised(textOf(describeInput(profile.input))), textOf(profile.input.description)};
    if (profile.model.contextLimit > 0)
        parts << "trained on " + wholeText(profile.model.contextLimit);
    if (isMeasuredPath(file))
        parts << "comes with the program";
    return parts.join(" · ");
}

} // namespace

ModelPage::ModelPage(Workspace& workspace)
    : Page(workspace), m_picker(new TitleChoice("Profile")), m_description(new ElidedLabel("muted")),
      m_part(new Segmented("Part", {"Overview", "Heads", "Context", "Cache"})),
      m_field(new FieldTab(workspace, m_session)), m_map(new MapPanel(m_session, workspace.engine())),
      m_plan(new PlanPanel(workspace, m_session)), m_panels(new QStackedWidget), m_stack(new QStackedWidget)
{
    addTabs();
    layOut();
    connectPanels();
    connectRequests();
    showChosenTab();
}

void ModelPage::addTabs()
{
    auto* overview = new OverviewPanel(workspace(), m_session);
    connect(overview, &OverviewPanel::headWanted, this, [this](int cell) {
        showTab(m_field);
        m_field->select({cell});
    });
    m_tabs = {{OverviewPart, "Card", overview},
              {HeadsPart, "Every head", m_field},
              {HeadsPart, "Attention map", m_map}};
    for (const Experiment* experiment : experiments()) {
        const ExperimentWords& words = experiment->words();
        if (words.compares())
            continue;
        Tab& tab = m_tabs.emplace_back(HeadsPart + static_cast<int>(words.topic), textOf(words.title), m_plan,
                                       words.name);
        if (experiment->resultType() == typeid(PlanResult))
            continue;
        auto* panel = new ExperimentPanel(workspace(), m_session, *experiment);
        connect(panel, &ExperimentPanel::fieldWanted, this, [this](const ExperimentResult& result) {
            open(m_file, [this] { showTab(m_field); }, std::make_shared<const ExperimentResult>(result));
        });
        tab.panel = panel;
    }
    std::ranges::stable_sort(m_tabs, {}, &Tab::part);
}

void ModelPage::layOut()
{
    QPushButton* report = button("Save a report…");
    report->setToolTip("One web page with the profile and its newest results");
    connect(report, &QPushButton::clicked, this, &ModelPage::saveReport);
    connect(&m_session, &ProfileSession::opened, report,
            [this, report] { report->setEnabled(m_session.profile() != nullptr); });

    QBoxLayout* below = row({{m_description, 1}});
    for (int part = OverviewPart; part <= CachePart; ++part) {
        QStringList titles;
        for (const Tab& tab : m_tabs) {
            if (tab.part == part) {
                titles << tab.title;
                m_panels->addWidget(tab.panel);
            }
        }
        Segmented* choice = m_tabChoices.emplace_back(new Segmented("Tab", titles));
        setRole(choice, "tabs");
        below->addWidget(choice);
        connect(choice, &Segmented::changed, this, &ModelPage::showChosenTab);
    }
    m_description->setMinimumHeight(controlHeight);
    m_stack->addWidget(new QWidget); // until the first profile is read
    m_stack->addWidget(panel(column({row({m_picker, stretch, m_part, report}), below, {m_panels, 1}}, 4)));
    setLayout(column({m_stack}));
}

void ModelPage::connectPanels()
{
    connect(m_picker, &QComboBox::activated, this,
            [this] { open(m_picker->currentData().toString().toStdString()); });
    connect(&m_session, &ProfileSession::opened, this, &ModelPage::showFile);
    connect(&m_session, &ProfileSession::failed, this, [this](const QString& failure) {
        // Whatever is still on the page must stand under its own name.
        m_picker->setCurrentIndex(m_picker->findData(textOf(m_session.contents().file.native())));
        m_whenOpen = {};
        emit workspace().message({failure, true});
    });
    connect(m_part, &Segmented::changed, this, &ModelPage::showChosenTab);
    connect(m_field, &FieldTab::headSelected, m_map, &MapPanel::setHead);
    connect(m_field, &FieldTab::mapWanted, this, [this](const std::optional<Example>& passage) {
        showTab(m_map);
        if (passage)
            m_map->showPassage(*passage);
    });
    connect(m_field, &FieldTab::rolesWanted, this, [this] { showExperiment("heads"); });
    connect(m_field, &FieldTab::ablationWanted, this,
            [this](const QString& heads) { showExperiment("ablate")->setUp().setText("--head", heads); });
    connect(m_map, &MapPanel::headChosen, this, [this](int head) { m_field->select({head}); });
}

void ModelPage::connectRequests()
{
    using Path = std::filesystem::path;
    const auto visit = [this](const Path& file, const std::function<void()>& then) {
        open(file, then);
        emit wanted();
    };
    connect(&workspace(), &Workspace::changed, this, &ModelPage::listFiles);
    connect(&workspace(), &Workspace::profileWanted, this, [this, visit](const Path& file) {
        m_part->setCurrent(OverviewPart);
        visit(file, {});
    });
    connect(&workspace(), &Workspace::headWanted, this, [this, visit](const Path& file, int cell) {
        showTab(m_field);
        visit(file, [this, cell] { m_field->select(cell < 0 ? QList<int>() : QList{cell}); });
    });
    connect(&workspace(), &Workspace::experimentWanted, this,
            [this, visit](const Path& file, const std::string& name, bool run) {
                visit(file, [this, name, run] {
                    if (ExperimentPanel* panel = showExperiment(name); panel && run)
                        panel->run();
                });
            });
    connect(&workspace(), &Workspace::resultWanted, this,
            [this, visit](const Path& file, const SavedExperiment& saved) {
                if (file.empty())
                    return;
                const bool atHand = m_session.profile() && isOfModel(saved.result, *m_session.profile());
                visit(atHand ? m_session.contents().file : file, [this, saved] {
                    if (ExperimentPanel* panel = showExperiment(saved.result.experiment().words().name))
                        panel->showResult(saved);
                    else
                        m_plan->showResult(saved);
                });
            });
    connect(&workspace(), &Workspace::headResultAdded, this, [this] {
        if (!m_file.empty())
            open(m_file, m_whenOpen);
    });
}

std::vector<const Task*> ModelPage::longTasks() const
{
    std::vector<const Task*> tasks{&m_plan->task()};
    for (const ExperimentPanel* panel : findChildren<ExperimentPanel*>())
        tasks.push_back(&panel->task());
    return tasks;
}

bool ModelPage::saveReport()
{
    if (!m_session.profile())
        return false;
    std::vector files{m_session.contents().file};
    for (const Experiment* experiment : experiments()) {
        const std::vector<SavedExperiment> found =
            workspace().resultsOf(*experiment, m_session.profile()->identity);
        if (!found.empty() && !found[0].file.empty() && !experiment->words().compares() &&
            isOfModel(found[0].result, *m_session.profile()))
            files.push_back(found[0].file);
    }
    askToReport(this, workspace(), files);
    return true;
}

bool ModelPage::takeDrop(const QStringList& paths)
{
    auto* panel = qobject_cast<ExperimentPanel*>(m_panels->currentWidget());
    return panel && looksLikeText(paths.value(0)) && panel->setUp().takeFiles(paths);
}

void ModelPage::showTab(const QWidget* panel)
{
    const auto tab = std::ranges::find(m_tabs, panel, &Tab::panel);
    m_tabChoices[tab->part]->setCurrent(
        static_cast<int>(tab - std::ranges::find(m_tabs, tab->part, &Tab::part)));
    m_part->setCurrent(tab->part);
}

ExperimentPanel* ModelPage::showExperiment(const std::string& name)
{
    QWidget* panel = std::ranges::find(m_tabs, name, &Tab::experiment)->panel;
    showTab(panel);
    return qobject_cast<ExperimentPanel*>(panel);
}

void ModelPage::showChosenTab()
{
    const int part = m_part->current();
    for (int other = OverviewPart; other <= CachePart; ++other)
        m_tabChoices[other]->setVisible(other == part && part != OverviewPart && !m_part->isHidden());
    m_panels->setCurrentWidget(
        std::ranges::find(m_tabs, part, &Tab::part)[m_tabChoices[part]->current()].panel);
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
    // A run may have added a round to it.
    if (entry.file != m_file || entry.digest != m_digest ||
        (entry.file == shown.file && entry.label != shown.label))
        open(entry.file, m_whenOpen);
}

void ModelPage::open(const std::filesystem::path& file, std::function<void()> then,
                     const std::shared_ptr<const ExperimentResult>& result)
{
    const LibraryEntry* entry = workspace().entry(file);
    m_digest = entry ? entry->digest : "";
    m_file = file;
    m_whenOpen = std::move(then);
    m_session.open(file, result);
}

void ModelPage::showFile()
{
    const ProfileSession::Contents& contents = m_session.contents();
    const Profile* profile = m_session.profile();
    QSettings().setValue("window/profile", textOf(contents.file.native()));
    m_picker->setCurrentIndex(m_picker->findData(textOf(contents.file.native())));
    m_description->setText(profile ? descriptionOf(*profile, contents.file) : contents.fields[0].origin);

    const bool servable = m_session.isServable();
    m_part->setVisible(profile != nullptr);
    for (const int part : {ContextPart, CachePart})
        m_part->option(part)->setVisible(servable);
    for (int index = 0; const Tab& tab : m_tabs) {
        if (tab.part == HeadsPart)
            m_tabChoices[HeadsPart]->option(index++)->setVisible(servable || tab.experiment.empty());
    }
    const int part = m_part->current();
    if (!servable && m_tabChoices[HeadsPart]->option(m_tabChoices[HeadsPart]->current())->isHidden())
        m_tabChoices[HeadsPart]->setCurrent(0);
    if (!profile)
        showTab(m_field);
    else if (!servable && part > HeadsPart)
        m_part->setCurrent(OverviewPart);
    showChosenTab();
    m_stack->setCurrentIndex(1);
    if (const std::function<void()> then = std::exchange(m_whenOpen, {}))
        then();
}

} // namespace ga::ui
