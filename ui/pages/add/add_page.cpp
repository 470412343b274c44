#include "ui/pages/add/add_page.h"

#include "core/base/format.h"
#include "core/compare/snapshots.h"
#include "core/corpus/documents.h"
#include "core/experiments/common/result_file.h"
#include "core/profile/extension.h"
#include "core/profile/profile_run.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/pages/add/precision_offer.h"
#include "ui/pages/add/run_monitor.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/input_picker.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/model_picker.h"
#include "ui/work/workspace.h"

#include <QCheckBox>
#include <QDir>
#include <QShortcut>

namespace ga::ui {

AddPage::AddPage(Workspace& workspace)
    : Page(workspace), m_queue(workspace, this), m_model(new ModelPicker), m_input(new InputPicker),
      m_control(new QCheckBox("Also random tokens, to place it in the atlas")),
      m_title(new ElidedLabel("heading")), m_description(plainLabel({}, "muted")),
      m_outlook(new Readouts("Before it runs", Readouts::Look::Strip)),
      m_offer(new PrecisionOffer(workspace.engine())),
      m_problem(new Notice("Model problem", Notice::Tone::Error)), m_start(primaryButton("Start profiling"))
{
    m_description->setAccessibleName("Recognised");
    m_description->setWordWrap(true);
    m_control->setAccessibleName("Also random tokens");
    m_control->setToolTip(
        "The published text was never released, but on random tokens the γ's can be compared");
    m_control->setChecked(true);
    m_start->setToolTip("Ctrl+Enter");
    setFocusProxy(m_model);
    auto* monitor = new RunMonitor(workspace, m_queue);
    monitor->queueCard()->setMinimumHeight(120);

    QWidget* settings =
        scrolled(panel(column({card(column({plainLabel("Model", "heading"), m_model})),
                               card(column({plainLabel("Input", "heading"), m_input, m_control})),
                               {monitor->queueCard(), 1000},
                               stretch},
                              gutter)));
    settings->setFixedWidth(380);
    QWidget* outlook = card(column({row({{column({m_title, m_description}, 1), 1}, m_start}),
                                    row({m_outlook, stretch}), m_offer, m_problem}));
    setLayout(
        column({pageHeading("Add your model", "Measure every head of a model on this computer, and see "
                                              "where its γ falls in the atlas."),
                {row({settings, {column({outlook, {card(column({monitor})), 1}}, gutter), 1}}, gutter), 1}},
               gutter));

    connect(m_model, &ModelPicker::edited, this, [this] {
        m_typing = true;
        m_startsWhenPlanned = false;
        forgetPlan("Start now, or press Enter to look it up first", "No weights are read until you start.");
        m_start->setEnabled(!m_model->reference().model.empty());
    });
    connect(m_model, &ModelPicker::chosen, this, [this] {
        m_typing = false;
        forgetPlan("Reading its config", textOf(m_model->reference().model));
        plan();
    });
    connect(m_control, &QCheckBox::clicked, this, &AddPage::plan);
    connect(m_input, &InputPicker::changed, this, &AddPage::plan);
    connect(&m_planning, &Task::failed, this,
            [this](const QString& failure, const std::optional<Remedy>& remedy) {
                m_startsWhenPlanned = false;
                forgetPlan("This cannot be run", {});
                m_problem->setText(failure);
                if (remedy && (remedy->setting == Remedy::Setting::Base ||
                               remedy->setting == Remedy::Setting::Tokenizer))
                    m_model->showMore();
            });
    connect(m_offer, &PrecisionOffer::taken, m_input, &InputPicker::setPrecision);
    connect(&workspace, &Workspace::extensionWanted, this, &AddPage::extend);
    connect(&m_extending, &Task::failed, this,
            [&workspace](const QString& failure) { emit workspace.message({failure, true}); });
    connect(m_start, &QPushButton::clicked, this, &AddPage::start);
    connect(new QShortcut({"Ctrl+Return"}, this), &QShortcut::activated, m_start, &QPushButton::click);
    connect(&m_queue.task(), &Task::started, this, [this] { m_start->setText("Add to the queue"); });
    connect(&m_queue.task(), &Task::ended, this, [this] {
        m_start->setText("Start profiling");
        m_model->listModels();
    });
    connect(&workspace, &Workspace::runWanted, this, [this](const ModelReference& model) {
        emit wanted();
        if (!model.model.empty())
            m_model->setReference(model);
    });
    plan();
}

bool AddPage::takeDrop(const QStringList& paths)
{
    const QFileInfo first(paths.value(0));
    if (holdsCheckpoints(first.filePath().toStdString()) && !looksLikeModel(first.filePath().toStdString()))
        return false;
    const QStringList textNames = QString(textPatterns).split(' ');
    const auto holds = [&](const QStringList& names) {
        return first.isDir() && !QDir(first.filePath()).entryList(names).empty();
    };
    const bool isText = looksLikeText(first.filePath()) && !first.fileName().endsWith("config.json");
    const QString model =
        first.isDir() || looksLikeModel(first.filePath().toStdString()) ? first.filePath() : first.path();
    if (isText || (holds(textNames) && !looksLikeModel(model.toStdString())))
        m_input->setFiles(paths);
    else if (looksLikeModel(model.toStdString()) || (first.isDir() && !holds({"*.safetensors"})))
        m_model->setReference(
            {QDir(model).path().toStdString()}); // the plan says what is wrong with any other folder
    else
        return false;
    return true;
}

void AddPage::plan()
{
    if (m_typing)
        return;
    const ProfileRequest request = m_input->request(m_model->reference());
    m_control->setEnabled(request.input.kind == InputKind::Text);
    if (request.model.model.empty()) {
        forgetPlan("Choose a model", "Type an id such as openai-community/gpt2, pick a model on this "
                                     "machine, or drop a folder or a GGUF file here. "
                                     "You will see what it is and what a run takes before anything starts.");
        return;
    }
    workspace().engine().repeatWhenIdle(this, &AddPage::plan);
    m_planning.start(
        [request](const Job& job) {
            ModelSource source(request.model, job, Need::Config);
            ProfileRun run(source, request, job);
            run.checkTokenizer(job);
            return run.plan();
        },
        [this](const ProfilePlan& plan) { showPlan(plan); });
}

void AddPage::forgetPlan(const QString& title, const QString& advice)
{
    m_planning.cancel();
    m_plan.reset();
    m_title->setText(title);
    m_description->setText(advice);
    m_description->setVisible(!advice.isEmpty());
    m_outlook->hide();
    m_offer->withdraw();
    m_problem->setText({});
    m_start->setEnabled(false);
}

void AddPage::showPlan(const ProfilePlan& plan)
{
    forgetPlan(textOf(plan.name), modelText(plan.model));
    m_plan = plan;
    const RunEstimate& estimate = plan.estimate;
    m_outlook->setReadouts({
        {"Tokens", QString("%1 × %2").arg(plan.shape.sequences).arg(plan.shape.length), "sequences × length"},
        {"Trained on", plan.model.contextLimit > 0 ? wholeText(plan.model.contextLimit) : "Unknown",
         "tokens at a time"},
        {"Memory", textOf(formatBytes(estimate.bytes)),
         estimate.parts > 1 ? "in " + counted(estimate.parts, "part") : "estimated peak"},
        {"Time", textOf(formatSeconds(estimate.seconds * (hasControl() ? 2 : 1))),
         hasControl() ? "for both runs, download aside" : "estimated, download aside"},
    });
    m_outlook->show();
    m_offer->consider(m_input->request(m_model->reference()), plan);
    m_start->setEnabled(true);
    if (std::exchange(m_startsWhenPlanned, false))
        start();
}

bool AddPage::hasControl() const
{
    return m_control->isEnabled() && m_control->isChecked() && !m_plan->model.encoder;
}

void AddPage::extend(const std::filesystem::path& file)
{
    const auto plan = [file](const Job& job) {
        ProfileRequest request = extensionOf(file);
        const ProfilePlan plan = planProfile(request, job);
        request.earlier.reset(); // it is read again when its turn comes
        return std::pair(request, plan);
    };
    m_extending.start(plan, [this, file](const std::pair<ProfileRequest, ProfilePlan>& planned) {
        m_queue.add(planned.first, planned.second, false, file);
        emit wanted();
    });
}

void AddPage::start()
{
    if (m_typing) {
        m_startsWhenPlanned = true;
        m_model->commit();
        return;
    }
    ProfileRequest request = m_input->request(m_model->reference());
    m_offer->stopTrial();
    m_queue.add(request, *m_plan);
    if (!hasControl())
        return;
    const InputRequest& text = request.input;
    request.input = {
        .kind = InputKind::Random, .preset = text.preset, .length = text.length, .sequences = text.sequences};
    m_queue.add(request, *m_plan, true);
}

} // namespace ga::ui
