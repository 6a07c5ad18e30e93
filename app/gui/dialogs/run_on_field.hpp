#pragma once

#include <QWidget>
#include <functional>

#include "fibra/operations/parameter.hpp"

class QComboBox;
class QLabel;
class QLineEdit;
class QSpinBox;

namespace fibra::gui {

/// "Run on": this computer, several local processes, or the hosts of a file.
class RunOnField : public QWidget {
 public:
  explicit RunOnField(std::function<void()> edited);

  /// Whether it stands for this parameter.
  static bool sets(std::string_view parameter);
  void restore(const Arguments& arguments);
  /// With a reason, only this computer is offered. Without one, the user's choice comes back.
  void restrict(const QString& reason);

  bool severalProcesses() const;
  /// Also while a restriction overrules that.
  bool wantsSeveral() const { return chosen_ != Here; }
  /// Throws `UsageError` while a host file is missing.
  Arguments arguments() const;

 private:
  enum Place { Here, LocalProcesses, Hosts };

  void showChoice();

  QComboBox* list_;
  QWidget* counted_;
  QSpinBox* count_;
  QLineEdit* hostFile_;
  QLabel* reason_;
  int chosen_ = Here;
};

}  // namespace fibra::gui
