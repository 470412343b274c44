#include "ui/pages/predict/predict_page.h"

#include "core/atlas/forecast.h"
#include "core/atlas/published.h"
#include "core/base/limits.h"
#include "core/model/families/families.h"
#include "core/source/model_source.h"
#include "ui/figures/atlas/atlas_figures.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/log_slider.h"
#include "ui/widgets/model_picker.h"
#include "ui/widgets/plot_tools.h"
#include "ui/work/workspace.h"

namespace ga::ui {

namespace {

const QString notApplicable = "Not applicable";

QWidget* resultCard(const QString& name, QLabel* value, std::string_view standing)
{
    value->setAccessibleName(name);
    return card(column(
        {new Prose(name, "muted"), value, new Prose(capitalised(textOf(standing)) + '.', "caption"), stretch},
        2));
}

QString tokensText(double tokens)
{
    return std::isfinite(tokens) ? wholeText(tokens) + " tokens" : notApplicable;
}

QString standingOf(const Forecast& result)
{
    const auto& [prediction, measured, placement, error] = result;
    if (placement.nearest.empty())
        return {};
    return (measured ? "The known γ: " : "γ_Padé: ") +
           QString("%1 on text, nearest to %2. On the %3 Phase A rows with a θ, γ_Padé misses by a median "
                   "%4%, and guessing the uniform %5 for all of them by %6%.")
               .arg(percentileText(placement.percentile, placement.count),
                    textOf(placement.nearest.at(0).name), QString::number(error.count),
                    formatNumber(100 * error.pade, 1), formatNumber(error.constantGuess, 3),
                    formatNumber(100 * error.constant, 1)) +
           (measured ? ' ' + textOf(textsDiffer) : QString());
}

} // namespace

PredictPage::PredictPage(Workspace& workspace)
    : Page(workspace), m_model(new ModelPicker(ModelPicker::Browsing::ConfigFile)),
      m_notice(new Notice("Config")), m_theta(new LogSlider("θ", {100, 100'000'000}, 1e15, 10'000)),
      m_length(new LogSlider("T", {64, 262'144}, limits::sequenceLength, defaultPadeLength)),
      m_share(decimalBox("Share f", 2, {0.01, 0.99}, defaultWindowShare)),
      m_measured(decimalBox("Measured γ", 3,
                            {-ForecastRequest::largestGamma, ForecastRequest::largestGamma - 0.001},
                            -ForecastRequest::largestGamma)),
      m_pade(new ElidedLabel("headline")), m_horizon(new ElidedLabel("headline")),
      m_window(new ElidedLabel("headline")), m_standing(new Prose), m_plot(plotView("Prediction"))
{
    layOut();
    connect(m_model, &ModelPicker::chosen, this, &PredictPage::readConfig);
    connect(m_theta, &LogSlider::changed, this, [this] {
        m_model->clear();
        forgetModel();
    });
    connect(m_length, &LogSlider::changed, this, &PredictPage::refresh);
    for (const QDoubleSpinBox* box : {m_share, m_measured})
        connect(box, &QDoubleSpinBox::valueChanged, this, &PredictPage::refresh);
    connect(&m_task, &Task::failed, this, [this](const QString& failure) {
        m_notice->setTone(Notice::Tone::Error);
        m_notice->setText(failure);
        m_modelTheta = noValue;
        refresh();
        for (QLabel* value : {m_pade, m_horizon, m_window})
            value->setText("–");
    });
    connect(&workspace, &Workspace::predictionWanted, this, [this](const ModelReference& model) {
        emit wanted();
        m_model->setReference(model);
    });
    refresh();
}

void PredictPage::layOut()
{
    m_measured->setSpecialValueText("None");
    m_standing->setAccessibleName("Standing");
    m_plot->setTitleShown(false);
    m_plot->setSelecting(PlotView::Selecting::None);
    m_plot->setPlaceholder("A prediction needs a rotary base. Move the θ slider, or name another model.");

    QWidget* settings = scrolled(panel(column(
        {card(column({plainLabel("From a config", "heading"), m_model, m_notice})),
         card(column(
             {plainLabel("Or by hand", "heading"),
              form({{"Base θ", m_theta},
                    {"Length T", m_length},
                    {"Share f", m_share},
                    {"Known γ", m_measured}}),
              new Prose("Given a measured γ, the horizon and D_f use it in place of γ_Padé.", "caption")})),
         stretch},
        gutter)));
    settings->setFixedWidth(380);
    QBoxLayout* results = row({{resultCard("γ_Padé", m_pade, standing::pade), 1},
                               {resultCard("Horizon", m_horizon, standing::horizon), 1},
                               {resultCard("Window D_f", m_window, standing::window), 1}},
                              gutter);
    QWidget* figure =
        card(column({row({plainLabel("Where it falls in the atlas", "heading"), stretch, plotTools(m_plot)}),
                     m_standing,
                     {m_plot, 1}},
                    4));
    setLayout(
        column({pageHeading("Predict", "What the rotary base θ alone says about γ. No weights are needed."),
                {row({settings, {column({results, {figure, 1}}, gutter), 1}}, gutter), 1}},
               gutter));
}

bool PredictPage::takeDrop(const QStringList& paths)
{
    const QString path = paths.value(0);
    if (!path.endsWith(".json", Qt::CaseInsensitive) && !looksLikeModel(path.toStdString()))
        return false;
    m_model->setReference({path.toStdString()});
    return true;
}

void PredictPage::readConfig()
{
    forgetModel();
    const ModelReference reference = m_model->reference();
    if (reference.model.empty())
        return;
    m_notice->setText("Reading its config…");
    m_task.start(
        [reference](const Job& job) {
            return describeModel(ModelSource(reference, job, Need::Config).config()).facts;
        },
        [this](const ModelFacts& model) { showModel(model); });
}

void PredictPage::showModel(const ModelFacts& model)
{
    m_notice->setText(modelText(model));
    m_modelTheta = model.theta.value_or(noValue);
    if (model.theta)
        m_theta->setValue(*model.theta);
    refresh();
}

void PredictPage::forgetModel()
{
    m_task.cancel();
    m_notice->setTone(Notice::Tone::Note);
    m_notice->setText({});
    m_modelTheta.reset();
    refresh();
}

void PredictPage::refresh()
{
    const double measured = m_measured->value() > m_measured->minimum() ? m_measured->value() : noValue;
    const Forecast result = forecast(
        {m_modelTheta.value_or(m_theta->value()), qRound(m_length->value()), m_share->value(), measured});
    const Prediction& prediction = result.prediction;
    const bool rotary = std::isfinite(prediction.theta);
    m_pade->setText(rotary ? formatNumber(prediction.gammaPade, 4) : notApplicable);
    m_horizon->setText(tokensText(prediction.horizon));
    m_window->setText(tokensText(prediction.window));
    m_standing->setProse(standingOf(result));
    m_plot->setFigure(rotary ? predictionFigure(forecastPeers(), prediction.theta, prediction.length)
                             : nullptr);
}

} // namespace ga::ui
