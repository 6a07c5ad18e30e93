#pragma once

#include <QDialog>
#include <QTimer>
#include <functional>
#include <vector>

#include "fibra/gui/models/latest_task.hpp"
#include "fibra/operations/parameter.hpp"

class QFormLayout;
class QLabel;

namespace fibra::gui {

/// The part of a dialog that chooses what an operation works on.
class DialogInputs : public QWidget {
  Q_OBJECT

 public:
  using Check = std::function<QString(const Job&)>;

  /// As `ParameterDialog::Setup::check`, for the inputs as they are now.
  virtual Check checkFor(const Arguments& arguments) const = 0;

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
    /// Runs off the GUI thread after each edit. Says what going ahead would take, or throws why
    /// it cannot be done.
    std::function<QString(const Arguments&)> check{};
    /// Goes above the parameters, and does the checking. The dialog owns it.
    DialogInputs* inputs = nullptr;
  };

  /// Opens the dialog, and returns at once.
  static void ask(QWidget* parent, Setup setup, std::function<void(const Arguments&)> then);

 private:
  struct Field {
    Parameter parameter;
    /// Empty for a parameter that is left unset. Throws `UsageError`.
    std::function<std::optional<Value>()> read;
  };

  ParameterDialog(QWidget* parent, Setup setup);
  void addField(QFormLayout* form, const Parameter& parameter, const std::optional<Value>& value);
  QWidget* makeChoice(Field& field, const std::optional<Value>& value);
  QWidget* makeNumber(Field& field, const Value& value);
  QWidget* makeText(Field& field, const std::optional<Value>& value);
  /// Throws `UsageError`.
  Arguments arguments() const;
  void check();
  void keepOnScreen();
  void report(const QString& text, bool possible);

  Setup setup_;
  std::vector<Field> fields_;
  QLabel* verdict_;
  QPushButton* go_ = nullptr;
  QTimer slow_;  ///< Ends when a check has run too long for the last verdict to stay.
  LatestTask checking_;
};

}  // namespace fibra::gui
