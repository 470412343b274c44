#include "ui/pages/atlas/predict_panel.h"

#include "core/atlas/forecast.h"
#include "core/atlas/published.h"
#include "core/base/limits.h"
#include "core/model/families/families.h"
#include "core/source/model_source.h"
#include "ui/figures/words.h"
#include "ui/format.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/log_slider.h"
#include "ui/widgets/model_picker.h"

namespace ga::ui {

namespace {

const QString notApplicable = "Not applicable";

QLayout* predictionBlock(const QString& name, QLabel* value, std::string_view standing)
{
    value->setAccessibleName(name);
    return column(
        {new Prose(name, "muted"), value, new Prose(capitalised(textOf(standing)) + '.', "caption")}, 0);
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

PredictPanel::PredictPanel()
    : m_model(new ModelPicker(ModelPicker::Browsing::ConfigFile)), m_notice(new Notice("Config")),
      m_theta(new LogSlider("θ", {100, 100'000'000}, 1e15, 10'000)),
      m_length(new LogSlider("T", {64, 262'144}, limits::sequenceLength, defaultPadeLength)),
      m_share(decimalBox("Share f", 2, {0.01, 0.99}, defaultWindowShare)),
      m_measured(decimalBox("Measured γ", 3,
                            {-ForecastRequest::largestGamma, ForecastRequest::largestGamma - 0.001},
                            -ForecastRequest::largestGamma)),
      m_pade(new ElidedLabel("headline")), m_horizon(new ElidedLabel("figure")),
      m_window(new ElidedLabel("figure")), m_standing(new Prose)
{
    layOut();
    connect(m_model, &ModelPicker::chosen, this, &PredictPanel::readConfig);
    connect(m_theta, &LogSlider::changed, this, [this] {
        m_model->clear();
        forgetModel();
    });
    connect(m_length, &LogSlider::changed, this, &PredictPanel::refresh);
    for (const QDoubleSpinBox* box : {m_share, m_measured})
        connect(box, &QDoubleSpinBox::valueChanged, this, &PredictPanel::refresh);
    connect(&m_task, &Task::failed, this, [this](const QString& failure) {
        m_notice->setTone(Notice::Tone::Error);
        m_notice->setText(failure);
        m_modelTheta = noValue;
        refresh();
        for (QLabel* value : {m_pade, m_horizon, m_window})
            value->setText("–");
    });
    refresh();
}

void PredictPanel::layOut()
{
    m_measured->setSpecialValueText("None");
    m_standing->setAccessibleName("Standing");
    QWidget* more =
        panel(column({m_standing, form({{"Known γ", m_measured}, {"Share f", m_share}}),
                      predictionBlock("Horizon", m_horizon, standing::horizon),
                      predictionBlock("Window D_f", m_window, standing::window),
                      new Prose("Given a measured γ, these two use it in place of γ_Padé.", "caption")}));
    setLayout(column({plainLabel("Predict γ from θ alone", "heading"),
                      predictionBlock("γ_Padé", m_pade, standing::pade),
                      form({{"Base θ", m_theta}, {"Length T", m_length}}),
                      plainLabel("Or from a model's config", "heading"), m_model, m_notice,
                      row({unfolder(more), stretch}), more, stretch},
                     10));
}

void PredictPanel::setModel(const ModelReference& model)
{
    m_model->setReference(model);
}

void PredictPanel::readConfig()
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

void PredictPanel::showModel(const ModelFacts& model)
{
    m_notice->setText(modelText(model));
    m_modelTheta = model.theta.value_or(noValue);
    if (model.theta)
        m_theta->setValue(*model.theta);
    refresh();
}

void PredictPanel::forgetModel()
{
    m_task.cancel();
    m_notice->setTone(Notice::Tone::Note);
    m_notice->setText({});
    m_modelTheta.reset();
    refresh();
}

void PredictPanel::refresh()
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
    m_predicted = prediction.gammaPade;
    emit changed();
}

} // namespace ga::ui
