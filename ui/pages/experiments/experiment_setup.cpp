#include "ui/pages/experiments/experiment_setup.h"

#include "core/base/error.h"
#include "core/corpus/documents.h"
#include "core/experiments/common/result_file.h"
#include "core/source/place.h"
#include "ui/pages/experiments/settings_form.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/input_picker.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/model_picker.h"

#include <QAbstractSpinBox>
#include <QDir>
#include <QLineEdit>

namespace ga::ui {

ExperimentSetup::ExperimentSetup()
    : m_model(new ModelPicker), m_input(new InputPicker(InputPicker::Theta::Fixed))
{
    QBoxLayout* forms = column({});
    for (const Experiment* experiment : tabbedExperiments()) {
        forms->addWidget(m_forms.emplace_back(new SettingsForm(*experiment)));
        connect(m_forms.back(), &SettingsForm::changed, this, &ExperimentSetup::refresh);
    }
    connect(m_input, &InputPicker::changed, this, &ExperimentSetup::changed);
    for (const bool typing : {true, false}) {
        connect(m_model, typing ? &ModelPicker::edited : &ModelPicker::chosen, this, [this, typing] {
            m_typingModel = typing;
            emit changed();
        });
    }
    setLayout(column({card(column({m_model})), card(forms), card(column({m_input})), stretch}, gutter));
    refresh();
}

void ExperimentSetup::setExperiment(int index)
{
    m_current = index;
    refresh();
}

void ExperimentSetup::refresh()
{
    for (SettingsForm* form : m_forms)
        form->setVisible(form == m_forms[m_current]);
    m_model->setEnabled(m_forms[m_current]->usesModel());
    m_input->parentWidget()->setVisible(m_forms[m_current]->readsInput());
    emit changed();
}

void ExperimentSetup::fillIn(const ModelReference& model, const std::map<std::string, QString>& texts)
{
    m_model->setReference(model);
    for (const auto& [flag, text] : texts)
        m_forms[m_current]->setText(flag, text);
}

bool ExperimentSetup::isTyping() const
{
    const auto* box = qobject_cast<QAbstractSpinBox*>(focusWidget());
    return m_typingModel || (box && box->findChild<QLineEdit*>()->isModified());
}

Setup ExperimentSetup::filledIn() const
{
    // A number that is still being typed counts, since buttons do not take the focus from it.
    if (auto* box = qobject_cast<QAbstractSpinBox*>(focusWidget()))
        box->interpretText();
    const SettingsForm& form = *m_forms[m_current];
    const ModelReference model = form.usesModel() ? m_model->reference() : ModelReference();
    if (form.usesModel() && model.model.empty())
        fail("Choose a model first: type its id, or pick a folder.");
    Setup setup = experiments()[m_current]->setUp();
    *setup.settings.model = model;
    if (setup.settings.profile)
        *setup.settings.profile = m_input->request(model);
    form.store(setup.settings);
    return setup;
}

bool ExperimentSetup::takeFiles(const QStringList& paths)
{
    const QString first = paths.value(0);
    if (looksLikeModel(first.toStdString())) {
        m_model->setReference({first.toStdString()});
        for (SettingsForm* form : m_forms)
            form->useModel();
        return true;
    }
    if (!looksLikeText(first))
        return false;
    if (!m_forms[m_current]->readsInput())
        return m_forms[m_current]->setFile(first);
    m_input->setFiles(paths);
    return true;
}

} // namespace ga::ui
