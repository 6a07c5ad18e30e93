#pragma once

#include <QtGui/qwindowdefs.h>
#include <QStringList>
#include <functional>
#include <vector>

#include "fibra/operations/parameter.hpp"

class QFormLayout;
class QLineEdit;
class QWidget;

namespace fibra::gui {

/// An editor for each of some parameters, named after it. They belong to the forms they are in.
class ParameterFields {
 public:
  ParameterFields(int labelWidth, std::function<void()> edited)
      : labelWidth_(labelWidth), edited_(std::move(edited)) {}

  /// Starts from the parameter's value among `arguments`, if it takes that. A mode is picked from
  /// the parameter's choices.
  void add(QFormLayout* form, const Parameter& parameter, const Arguments& arguments);
  /// Picks one of a parameter's choices, or types its text, as the user would.
  void set(const std::string& name, const QString& text);
  /// `arguments`, with those of the fields as they are now. Throws `UsageError`.
  Arguments appliedTo(Arguments arguments) const;
  /// `arguments` with the fields' values, but for those that have their default or cannot be read.
  Arguments changesTo(Arguments arguments) const;
  QWidgetList editors() const;

 private:
  struct Field {
    Parameter parameter;
    QWidget* editor = nullptr;
    /// Empty for a parameter that is left unset.
    std::function<std::optional<Value>()> read{};
  };

  QWidget* makeChoice(Field& field, const std::optional<Value>& value);
  QWidget* makeNumber(Field& field, const Value& value);
  QWidget* makeText(Field& field, const std::optional<Value>& value);

  int labelWidth_;
  std::function<void()> edited_;
  std::vector<Field> fields_;
};

}  // namespace fibra::gui
