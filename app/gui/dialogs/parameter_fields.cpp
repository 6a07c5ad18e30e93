#include "fibra/gui/dialogs/parameter_fields.hpp"

#include <QAction>
#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>
#include <limits>

#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr std::array kNothingIfUnset{"unit",  "floor",     "holdout", "by",
                                     "title", "leave-out", "keep",    "drop"};

/// What a field starts with. A stored argument that the parameter no longer takes is passed over.
std::optional<Value> startingValue(const Parameter& parameter, const Arguments& arguments) {
  std::optional<Value> usual = parameter.required ? parameter.suggestion : parameter.defaultValue;
  const auto found = arguments.find(parameter.name);
  try {
    return found == arguments.end()
               ? usual
               : completeArguments({&parameter, 1}, {*found}).at(parameter.name);
  } catch (const UsageError&) {
    return usual;
  }
}

}  // namespace

void ParameterFields::add(QFormLayout* form, const Parameter& parameter,
                          const Arguments& arguments) {
  const std::optional<Value> value = startingValue(parameter, arguments);
  const bool mayBeEmptied = !parameter.required && !parameter.defaultValue;
  Field field{parameter};
  QWidget* editor = nullptr;
  if (parameter.type == ParameterType::Flag) {
    auto* box = new QCheckBox;
    box->setChecked(value == Value(true));
    field.read = [box] { return box->isChecked(); };
    QObject::connect(box, &QCheckBox::toggled, box, edited_);
    editor = box;
  } else if (parameter.type == ParameterType::Choice || parameter.type == ParameterType::Mode) {
    editor = makeChoice(field, value);
  } else if (parameter.type == ParameterType::Integer && value && !mayBeEmptied &&
             parameter.maximum <= std::numeric_limits<int>::max()) {
    editor = makeNumber(field, *value);
  } else {
    editor = makeText(field, value);
  }
  editor->setObjectName(qt(parameter.name));
  editor->setAccessibleName(qt(parameter.label));
  editor->setAccessibleDescription(qt(parameter.help));
  editor->setToolTip(toolTipOf(qt(parameter.help)));
  QLabel* label = fieldLabel(qt(parameter.label), labelWidth_);
  if (parameter.type == ParameterType::Flag) label->setMinimumHeight(0);
  label->setToolTip(editor->toolTip());
  form->addRow(label, editor);
  field.editor = editor;
  fields_.push_back(std::move(field));
}

QWidget* ParameterFields::makeChoice(Field& field, const std::optional<Value>& value) {
  auto* list = new ElidedList({}, {});
  if (!field.parameter.defaultValue && !field.parameter.required)
    list->addItem(field.parameter.name == "mode" ? "All modes" : "Automatic");
  for (const Choice& choice : field.parameter.choices) {
    list->addItem(qt(choice.label), qt(choice.key));
    if (value == Value(choice.key)) list->setCurrentIndex(list->count() - 1);
  }
  field.read = [list]() -> std::optional<Value> {
    if (list->currentData().toString().isEmpty()) return std::nullopt;
    return list->currentData().toString().toStdString();
  };
  QObject::connect(list, &QComboBox::currentIndexChanged, list, edited_);
  return list;
}

QWidget* ParameterFields::makeNumber(Field& field, const Value& value) {
  QSpinBox* box =
      spinBox(static_cast<int>(field.parameter.minimum), static_cast<int>(field.parameter.maximum),
              static_cast<int>(std::get<std::int64_t>(value)));
  field.read = [box] { return std::int64_t{box->value()}; };
  QObject::connect(box, &QSpinBox::valueChanged, box, edited_);
  return box;
}

QWidget* ParameterFields::makeText(Field& field, const std::optional<Value>& value) {
  const Parameter parameter = field.parameter;
  auto* line = new QLineEdit;
  if (parameter.defaultValue) {
    line->setPlaceholderText(qt(valueText(parameter, *parameter.defaultValue)));
  } else {
    line->setPlaceholderText(parameter.name == "where"    ? "value = 0"
                             : parameter.name == "table"  ? "the imported rows"
                             : parameter.name == "rename" ? "old = new, old = new"
                             : std::ranges::count(kNothingIfUnset, parameter.name) > 0 ||
                                     parameter.type == ParameterType::Model
                                 ? "none"
                                 : "automatic");
  }
  line->setMaxLength(std::numeric_limits<int>::max());
  if (value) line->setText(qt(valueText(parameter, *value)));
  if (parameter.type == ParameterType::Model || parameter.type == ParameterType::File) {
    QAction* browse = line->addAction(QIcon(":/icons/folder.svg"), QLineEdit::TrailingPosition);
    browse->setText("Choose a file");
    QObject::connect(
        browse, &QAction::triggered, line, [line, model = parameter.type == ParameterType::Model] {
          QStringList filters{"All files (*)"};
          if (model) filters.prepend("Models (*.ktensor *.ktensor.gz *.npz *.mat *.fibra)");
          chooseFilesToOpen(line->window(), model ? "Choose a model" : "Choose a file", filters,
                            false,
                            [line](const QStringList& paths) { line->setText(paths.first()); });
        });
  }
  field.read = [line, parameter]() -> std::optional<Value> {
    if (line->text().trimmed().isEmpty()) return std::nullopt;
    return parseValue(parameter, line->text().trimmed().toStdString());
  };
  QObject::connect(line, &QLineEdit::textChanged, line, edited_);
  return line;
}

void ParameterFields::set(const std::string& name, const QString& text) {
  for (const Field& field : fields_) {
    if (field.parameter.name != name) continue;
    if (auto* list = qobject_cast<QComboBox*>(field.editor))
      list->setCurrentIndex(list->findData(text));
    if (auto* line = qobject_cast<QLineEdit*>(field.editor)) line->setText(text);
  }
}

Arguments ParameterFields::appliedTo(Arguments arguments) const {
  for (const Field& field : fields_) {
    arguments.erase(field.parameter.name);
    if (const auto value = field.read()) arguments[field.parameter.name] = *value;
  }
  return arguments;
}

Arguments ParameterFields::changesTo(Arguments arguments) const {
  for (const Field& field : fields_) {
    try {
      const auto value = field.read();
      arguments.erase(field.parameter.name);
      if (value && value != field.parameter.defaultValue) arguments[field.parameter.name] = *value;
    } catch (const UsageError&) {
      arguments.erase(field.parameter.name);
    }
  }
  return arguments;
}

QWidgetList ParameterFields::editors() const {
  QWidgetList all;
  for (const Field& field : fields_) all << field.editor;
  return all;
}

}  // namespace fibra::gui
