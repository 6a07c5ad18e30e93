#pragma once

#include <QWidget>
#include <functional>

#include "fibra/tensor/mode.hpp"

class QCheckBox;

namespace fibra::gui {

/// Puts a widget for each mode in rows of a few.
void layOutByMode(QWidget* holder, const QWidgetList& parts);

/// A tick box for each mode, named "NAME 1", "NAME 2", …
class ModeTicks : public QWidget {
 public:
  /// `list` names those that start ticked; without one, it is `otherwise` for all.
  ModeTicks(const QString& name, const QString& purpose, Modes modes, const QString& list,
            bool otherwise, const std::function<void()>& edited);

  std::size_t count() const;
  /// Of the ticked modes, as an argument.
  std::string list() const;

 private:
  Modes modes_;
  std::vector<QCheckBox*> boxes_;
};

}  // namespace fibra::gui
