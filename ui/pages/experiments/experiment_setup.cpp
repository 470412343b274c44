#include "ui/pages/experiments/experiment_setup.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"
#include "ui/widgets/input_picker.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/model_picker.h"

#include <QRegularExpression>

namespace ga::ui {
namespace {

template <typename Number>
QLineEdit* listBox(const QString& name, const QString& placeholder, const std::vector<Number>& values)
{
    QStringList texts;
    for (const Number value : values)
        texts << QString::number(value);
    QLineEdit* box = textBox(name, placeholder);
    box->setText(texts.join(", "));
    return box;
}

template <typename Number>
std::vector<Number> numbersIn(const QLineEdit* box)
{
    constexpr bool whole = std::is_integral_v<Number>;
    std::vector<Number> numbers;
    for (const QString& word : box->text().split(QRegularExpression("[,;\\s]+"), Qt::SkipEmptyParts)) {
        bool read = false;
        numbers.push_back(static_cast<Number>(whole ? word.toInt(&read) : word.toDouble(&read)));
        if (!read)
            fail("{}: \"{}\" is not a {}number. Separate the values with commas.",
                 box->accessibleName().toStdString(), word.toStdString(), whole ? "whole " : "");
    }
    return numbers;
}

template <typename Request, typename Run>
ExperimentSetup::Work workOf(Run run, const Request& request)
{
    return [run, request](const Job& job) { return run(request, job); };
}

} // namespace

ExperimentSetup::ExperimentSetup()
    : m_model(new ModelPicker), m_input(new InputPicker(InputPicker::Theta::Fixed)),
      m_scales(listBox("Multiples of θ", "Such as 0.5, 1, 2", SweepRequest().scales)),
      m_reader(new Segmented("Reader", {"Ideal reader", "A model"})),
      m_readerWindows(listBox("Readers' windows", "None", ReachRequest().windows)),
      m_decays(listBox("Decays", "None", ReachRequest().decays)),
      m_streams(textBox("Streams", "Generated tickets")),
      m_count(numberBox("Stream count", 1, limits::sequences, StreamOptions().count)),
      m_fillers(listBox("Filler words", "Such as 8, 40", StreamOptions().fillers)),
      m_distractors(numberBox("Distractors", 0, 100, qRound(100 * StreamOptions().distractorShare))),
      m_windows(textBox("Windows", "A search from 16 up")),
      m_tolerance(decimalBox("Tolerance", 1, {0.1, 100}, 100 * WindowCostRequest().tolerance)),
      m_sink(new Segmented("Sink", {"Kept", "Dropped"})), m_distances(textBox("Distances", "4, 8, … 2048")),
      m_trials(numberBox("Trials", 1, limits::sequences, ProbeRequest().trials)),
      m_seed(numberBox("Experiment's seed", 0, 999'999'999))
{
    m_distractors->setSuffix("%");
    m_tolerance->setSuffix("%");
    m_streams->setToolTip("Your own streams: a JSON Lines file with \"text\" and \"topic\"");
    m_fillers->setToolTip("Words between the first sentence and the question");
    m_tolerance->setToolTip("The rise in perplexity that still counts as none");
    QToolButton* browse = iconButton("Choose a file of streams", "folder");
    m_streamsRow = panel(row({{m_streams, 1}, browse}, 4));
    m_form = form({{"θ scales", m_scales},
                   {"Reader", m_reader},
                   {"Windows", m_readerWindows},
                   {"Decays", m_decays},
                   {"Streams", m_streamsRow},
                   {"Count", m_count},
                   {"Filler", m_fillers},
                   {"Distractors", m_distractors},
                   {"Windows", m_windows},
                   {"Tolerance", m_tolerance},
                   {"Sink", m_sink},
                   {"Distances", m_distances},
                   {"Trials", m_trials},
                   {"Seed", m_seed}});
    setLayout(
        column({card(column({m_model})), card(column({m_form})), card(column({m_input})), stretch}, gutter));

    connect(m_reader, &Segmented::changed, this, &ExperimentSetup::refresh);
    connect(m_streams, &QLineEdit::textChanged, this, &ExperimentSetup::refresh);
    connect(browse, &QToolButton::clicked, this, [this] {
        askForFiles(
            this,
            {"Choose a file of streams", QFileDialog::ExistingFile, "JSON Lines (*.jsonl *.json *.txt)"},
            [this](const QStringList& paths) { m_streams->setText(paths[0]); });
    });
    refresh();
}

void ExperimentSetup::setKind(ExperimentKind kind)
{
    m_kind = kind;
    refresh();
}

bool ExperimentSetup::usesModel() const
{
    return m_kind != ExperimentKind::Reach || m_reader->current() == 1;
}

void ExperimentSetup::refresh()
{
    const bool sweep = m_kind == ExperimentKind::Sweep;
    const bool reach = m_kind == ExperimentKind::Reach;
    const bool cost = m_kind == ExperimentKind::WindowCost;
    const bool probe = m_kind == ExperimentKind::Probe;
    const bool generated = reach && m_streams->text().trimmed().isEmpty();
    const auto show = [this](bool shown, std::initializer_list<QWidget*> rows) {
        for (QWidget* field : rows)
            m_form->setRowVisible(field, shown);
    };
    show(sweep, {m_scales});
    show(reach, {m_reader, m_readerWindows, m_decays, m_streamsRow});
    show(generated, {m_count, m_fillers, m_distractors});
    show(cost, {m_windows, m_tolerance});
    show(cost || (reach && usesModel()), {m_sink});
    show(probe, {m_distances, m_trials});
    show(probe || generated, {m_seed});
    m_model->setEnabled(usesModel());
    m_input->parentWidget()->setVisible(sweep || cost);
}

ReachRequest ExperimentSetup::reachRequest(const ModelReference& model) const
{
    ReachRequest request{.model = model,
                         .file = m_streams->text().trimmed().toStdString(),
                         .seed = static_cast<std::uint64_t>(m_seed->value()),
                         .windows = numbersIn<int>(m_readerWindows),
                         .decays = numbersIn<double>(m_decays),
                         .keepSink = m_sink->current() == 0};
    if (request.file.empty())
        request.generated = {m_count->value(), numbersIn<int>(m_fillers), m_distractors->value() / 100.0};
    return request;
}

ExperimentSetup::Work ExperimentSetup::work() const
{
    // A number that is still being typed counts, since buttons do not take the focus from it.
    if (auto* box = qobject_cast<QAbstractSpinBox*>(focusWidget()))
        box->interpretText();
    const ModelReference model = usesModel() ? m_model->reference() : ModelReference();
    if (usesModel() && model.model.empty())
        fail("Choose a model first: type its id, or pick a folder.");
    if (m_kind == ExperimentKind::Sweep)
        return workOf(runSweep, SweepRequest{m_input->request(model), numbersIn<double>(m_scales)});
    if (m_kind == ExperimentKind::Reach)
        return workOf(runReach, reachRequest(model));
    if (m_kind == ExperimentKind::WindowCost)
        return workOf(runWindowCost, WindowCostRequest{m_input->request(model), numbersIn<int>(m_windows),
                                                       m_sink->current() == 0, m_tolerance->value() / 100});
    return workOf(runProbe, ProbeRequest{.model = model,
                                         .distances = numbersIn<int>(m_distances),
                                         .trials = m_trials->value(),
                                         .seed = static_cast<std::uint64_t>(m_seed->value())});
}

bool ExperimentSetup::takeFiles(const QStringList& paths)
{
    const QString first = paths.value(0);
    if (QFileInfo::exists(first + "/config.json")) {
        m_model->setReference({first.toStdString()});
        m_reader->setCurrent(1);
    } else if (m_kind == ExperimentKind::Probe ||
               !QDir::match("*.txt *.md *.jsonl", QFileInfo(first).fileName())) {
        return false;
    } else if (m_kind == ExperimentKind::Reach) {
        m_streams->setText(first);
    } else {
        m_input->setFiles(paths);
    }
    refresh();
    return true;
}

} // namespace ga::ui
