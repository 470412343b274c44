#include "ui/widgets/log_slider.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/layouts.h"

#include <QSlider>

#include <cmath>

namespace ga::ui {

namespace {

constexpr int stepsPerDecade = 20;

int stepOf(double value)
{
    return qRound(stepsPerDecade * std::log10(value));
}

/// To two significant digits.
double valueAt(int step)
{
    const double exact = std::pow(10.0, double(step) / stepsPerDecade);
    const double unit = std::pow(10.0, std::floor(std::log10(exact)) - 1);
    return std::round(exact / unit) * unit;
}

} // namespace

LogSlider::LogSlider(const QString& name, Range travel, double highest, double value)
    : m_slider(new QSlider(Qt::Horizontal)), m_box(decimalBox(name, 0, {1, highest}, value))
{
    m_slider->setAccessibleName(name + " slider");
    m_slider->setRange(stepOf(travel.low), stepOf(travel.high));
    m_slider->setPageStep(stepsPerDecade);
    m_box->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
    m_box->setFixedWidth(104);
    setLayout(row({{m_slider, 1}, m_box}));
    setValue(value);

    const auto choose = [this](double chosen) {
        setValue(chosen);
        emit changed();
    };
    connect(m_slider, &QSlider::valueChanged, this, [choose](int step) { choose(valueAt(step)); });
    connect(m_box, &QDoubleSpinBox::valueChanged, this, choose);
}

double LogSlider::value() const
{
    return m_box->value();
}

void LogSlider::setValue(double value)
{
    const QSignalBlocker sliderSilent(m_slider);
    const QSignalBlocker boxSilent(m_box);
    m_box->setValue(value);
    m_slider->setValue(stepOf(m_box->value()));
}

} // namespace ga::ui
