#pragma once

#include <QAction>
#include <functional>
#include <map>

#include "fibra/gui/views/subject.hpp"

class QMainWindow;
class QMenu;

namespace fibra::gui {

/// What commands act on. Any of the pointers may be null.
struct Selected {
  bool anything = false;  ///< An item or a running job.
  const Item* item = nullptr;
  const Item* data = nullptr;  ///< The item, or the data set that it or the job lies beneath.
  SubjectPtr shown{};          ///< The item, once it is loaded.
  Selection within{};
};

/// One entry of the menus, with all that is particular to it.
struct Command {
  QString menu;                                    ///< "&File", or "&File/Open &Recent".
  QString text;                                    ///< Empty for a line between entries.
  QString shortcut{};                              ///< Several are parted by "; ".
  std::function<bool(const Selected&)> enabled{};  ///< Always, unless it is set.
  std::function<void(const Selected&)> run{};
  QString brief{};  ///< On its link in the side panel.
  QString help{};
};

/// A window's menu bar, made from its commands.
class CommandTable {
 public:
  CommandTable(QMainWindow* window, std::vector<Command> commands,
               std::function<Selected()> selected);

  /// The entry or the menu with this text, less its "&" and "…". Throws if there is none.
  QAction* operator[](const QString& name) const { return actions_.at(name); }
  QList<QAction*> list(const QStringList& names) const;
  /// Enables the commands that apply now.
  void update() const;

 private:
  QMenu* menuAt(QMainWindow* window, const QString& path);

  std::function<Selected()> selected_;
  std::map<QString, QAction*> actions_;
  std::map<QString, QMenu*> menus_;
  std::vector<std::pair<QAction*, Command>> entries_;
};

/// The row of buttons below the menu bar.
QWidget* makeButtonBar(const QList<QAction*>& actions, const QAction* primary);

}  // namespace fibra::gui
