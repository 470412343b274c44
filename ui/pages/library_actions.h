#pragma once

#include <QString>

class QWidget;

/// The ways of getting a profile, which the menu and several pages offer.
namespace ga::ui {

class Workspace;

void askToOpen(QWidget* parent, Workspace& workspace);
void askToOpenFolder(QWidget* parent, Workspace& workspace);
void askToImport(QWidget* parent, Workspace& workspace);

/// The empty state of a page that needs profiles, with the buttons that get one.
QWidget* nothingToShow(Workspace& workspace, const QString& icon, const QString& title,
                       const QString& advice);

} // namespace ga::ui
