#include "fibra/gui/commands/command_table.hpp"

#include <QBoxLayout>
#include <QMainWindow>
#include <QMenuBar>
#include <QPushButton>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

QString plainName(QString text) { return text.remove('&').remove("…"); }

}  // namespace

CommandTable::CommandTable(QMainWindow* window, std::vector<Command> commands,
                           std::function<Selected()> selected)
    : selected_(std::move(selected)) {
  for (Command& command : commands) {
    QMenu* menu = menuAt(window, command.menu);
    if (command.text.isEmpty()) {
      menu->addSeparator();
      continue;
    }
    QAction* action = menu->addAction(command.text);
    actions_.emplace(plainName(command.text), action);
    if (!command.shortcut.isEmpty())
      action->setShortcuts(QKeySequence::listFromString(command.shortcut));
    action->setData(command.brief);
    if (!command.help.isEmpty()) {
      action->setToolTip(toolTipOf(command.help));
      menu->setToolTipsVisible(true);
    }
    QObject::connect(action, &QAction::triggered, window, [this, command] {
      // The selection may have moved since the entry was enabled.
      const Selected now = selected_();
      if (command.run && (!command.enabled || command.enabled(now))) command.run(now);
    });
    entries_.emplace_back(action, std::move(command));
  }
}

QMenu* CommandTable::menuAt(QMainWindow* window, const QString& path) {
  QMenu*& menu = menus_[plainName(path)];
  if (menu != nullptr) return menu;
  const QString title = path.section('/', -1);
  menu = title == path ? window->menuBar()->addMenu(title)
                       : menuAt(window, path.section('/', 0, -2))->addMenu(title);
  actions_.emplace(plainName(title), menu->menuAction());
  return menu;
}

QList<QAction*> CommandTable::list(const QStringList& names) const {
  QList<QAction*> actions;
  for (const QString& name : names) actions << (*this)[name];
  return actions;
}

void CommandTable::update() const {
  const Selected now = selected_();
  for (const auto& [action, command] : entries_) {
    if (command.enabled) action->setEnabled(command.enabled(now));
  }
  for (const auto& [path, menu] : menus_) {
    if (!path.contains('/')) continue;
    menu->setEnabled(std::ranges::any_of(entries_, [&, &within = path](const auto& entry) {
      return plainName(entry.second.menu) == within &&
             (!entry.second.enabled || entry.second.enabled(now));
    }));
  }
}

QWidget* makeButtonBar(const QList<QAction*>& actions, const QAction* primary) {
  auto* bar = new QWidget;
  bar->setObjectName("buttonBar");
  QBoxLayout* row = rowIn(bar);
  row->setContentsMargins(12, 2, 12, 8);
  for (QAction* action : actions) {
    auto* button = new QPushButton(action->text().remove('&'));
    button->setMinimumWidth(action == primary ? 124 : 88);
    button->setEnabled(action->isEnabled());
    button->setToolTip(action->shortcut().toString(QKeySequence::NativeText));
    if (action == primary) setRole(button, "primary");
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    row->addWidget(button);
  }
  row->addStretch();
  return bar;
}

}  // namespace fibra::gui
