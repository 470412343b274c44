#pragma once

class QWidget;

/// The Help menu's windows. Each returns at once.
namespace ga::ui {

void showTerms(QWidget* parent);
void showKeys(QWidget* parent);
void showAbout(QWidget* parent);

} // namespace ga::ui
