#pragma once

#include <QDialog>
#include <QTimer>
#include <functional>
#include <vector>

#include "fibra/gui/dialogs/parameter_fields.hpp"
#include "fibra/gui/session/latest_task.hpp"
#include "fibra/operations/parameter.hpp"

class QLabel;
class QToolButton;

namespace fibra::gui {

/// Runs off the GUI thread. Says what going ahead would take, or throws why it cannot be done.
using Check = std::function<QString(const Job&)>;

/// The part of a dialog that chooses what an operation works on.
class DialogInputs : public QWidget {
  Q_OBJECT

 public:
  /// Those that are set here and not in the dialog's fields. Throws `UsageError`.
  virtual Arguments arguments() const { return {}; }
  /// Set if the dialog's parameters depend on the inputs. Then only these are passed on.
  virtual std::optional<std::vector<Parameter>> parameters() const { return {}; }

 signals:
  void edited();
};

/// The dialog of any operation, made from its table of parameters.
class ParameterDialog : public QDialog {
 public:
  struct Setup {
    QString title;
    QString introduction;
    QString verb;  ///< On the button that goes ahead.
    std::vector<Parameter> parameters;
    Arguments arguments{};  ///< To start from. Those of other parameters are passed through.
    bool foldAdvanced = true;
    /// Is called after each edit.
    std::function<Check(const Arguments&)> checkFor{};
    /// Goes above the parameters. The dialog owns it.
    DialogInputs* inputs = nullptr;
    QString waiting = "Working out the memory needed…\n";  ///< Stands in for a slow check.
    int verdictLines = 4;  ///< Kept free below the inputs, so that the dialog stays still.
    int advancedColumns = 1;
  };

  /// Opens the dialog, and returns at once.
  static void ask(QWidget* parent, Setup setup, std::function<void(const Arguments&)> then);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  ParameterDialog(QWidget* parent, Setup setup);
  /// Throws `UsageError`.
  Arguments arguments() const;
  /// Makes the fields anew.
  void fill();
  /// Follows the inputs' parameters, and keeps what the user has changed.
  void adapt();
  void check();
  void report(const QString& text, bool possible);

  Setup setup_;
  ParameterFields fields_;
  QWidget* usual_;
  QWidget* advanced_;
  QToolButton* fold_;
  QLabel* verdict_;
  QPushButton* go_ = nullptr;
  QTimer slow_;  ///< Ends when a check has run too long for the last verdict to stay.
  LatestTask checking_{this};
};

}  // namespace fibra::gui
