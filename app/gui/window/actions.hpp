#pragma once

#include <QAction>

class QActionGroup;
class QMainWindow;
class QMenu;
class QUndoStack;

namespace fibra::gui {

/// All that the menus offer, with their shortcuts. The window connects them.
struct Actions {
  /// Builds the window's menu bar.
  Actions(QMainWindow* window, QUndoStack& history);

  QAction* newProject;
  QAction* open;
  QAction* openWithOptions;
  QAction* openModel;
  QAction* importTable;
  QAction* importAgain;
  QMenu* recent;
  QAction* sample;
  QAction* recover;
  QAction* save;
  QAction* saveAs;
  QAction* exportItem;
  QAction* exportFigure;
  QAction* exportReport;
  QMenu* exportProfile;  ///< An action's data is a `ProfileFormat`, but for the last.
  QAction* exportProfilePlot;
  QAction* quit;

  QAction* rename;
  QAction* remove;
  QAction* copyCommand;
  QAction* preferences;

  QMenu* prepare;  ///< An action's data is its place among `preparations()`.

  QAction* decompose;
  QAction* findRank;
  QAction* multiply;
  QAction* expression;
  QAction* runAgain;
  QAction* continueRun;
  QAction* applyModel;
  QAction* compare;
  QAction* stop;

  QAction* nameComponent;
  QAction* componentEntries;
  QAction* componentRows;
  QAction* colourPattern;
  QAction* placeRows;
  QAction* leaveOut;
  QAction* clearSelection;

  QActionGroup* tabs;  ///< An action's data is the tab's number, from 0.
  QAction* profile;
  QAction* enlargeProfile;
  QAction* zoomIn;
  QAction* zoomOut;
  QAction* resetZoom;
  QActionGroup* themes;  ///< An action's data is a `ThemeChoice`.
  QAction* resetLayout;

  QAction* guide;
  QAction* shortcuts;
  QAction* about;
};

/// The row of buttons below the menu bar.
QWidget* makeButtonBar(const Actions& actions);

}  // namespace fibra::gui
