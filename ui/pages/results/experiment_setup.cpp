#include "ui/pages/results/experiment_setup.h"

#include "ui/pages/results/settings_form.h"
#include "ui/widgets/input_picker.h"
#include "ui/widgets/layouts.h"

#include <QAbstractSpinBox>
#include <QLineEdit>

namespace ga::ui {

ExperimentSetup::ExperimentSetup(const Experiment& experiment)
    : m_experiment(experiment), m_form(new SettingsForm(experiment))
{
    QBoxLayout* forms = column({m_form});
    connect(m_form, &SettingsForm::changed, this, &ExperimentSetup::changed);
    if (m_form->readsInput()) {
        forms->addWidget(m_input = new InputPicker(InputPicker::Theta::Fixed));
        connect(m_input, &InputPicker::changed, this, &ExperimentSetup::changed);
    }
    forms->addStretch();
    setLayout(forms);
}

bool ExperimentSetup::usesModel() const
{
    return m_form->usesModel();
}

void ExperimentSetup::setText(const std::string& flag, const QString& text)
{
    m_form->setText(flag, text);
}

bool ExperimentSetup::isTyping() const
{
    const auto* box = qobject_cast<QAbstractSpinBox*>(focusWidget());
    return box && box->findChild<QLineEdit*>()->isModified();
}

Setup ExperimentSetup::filledIn(const ModelReference& model) const
{
    // A number that is still being typed counts, since buttons do not take the focus from it.
    if (auto* box = qobject_cast<QAbstractSpinBox*>(focusWidget()))
        box->interpretText();
    Setup setup = m_experiment.setUp();
    if (usesModel())
        *setup.settings.model = model;
    if (m_input)
        *setup.settings.profile = m_input->request(model);
    m_form->store(setup.settings);
    return setup;
}

bool ExperimentSetup::takeFiles(const QStringList& paths)
{
    if (!looksLikeText(paths.value(0)))
        return false;
    if (!m_input)
        return m_form->setFile(paths[0]);
    m_input->setFiles(paths);
    return true;
}

} // namespace ga::ui
