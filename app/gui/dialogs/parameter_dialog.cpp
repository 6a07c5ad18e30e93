#include "fibra/gui/dialogs/parameter_dialog.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScreen>
#include <QSpinBox>
#include <QToolButton>
#include <limits>

#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/panels/widgets.hpp"
#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {
namespace {

constexpr int kWidth = 430;
constexpr int kLabelWidth = 170;
constexpr int kPatienceMilliseconds = 200;
constexpr const char* kChecking = "Working out the memory needed…\n";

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

void ParameterDialog::ask(QWidget* parent, Setup setup,
                          std::function<void(const Arguments&)> then) {
  auto* dialog = new ParameterDialog(parent, std::move(setup));
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &QDialog::accepted, parent,
          [dialog, then = std::move(then)] { then(dialog->arguments()); });
  dialog->open();
}

ParameterDialog::ParameterDialog(QWidget* parent, Setup setup)
    : QDialog(parent), setup_(std::move(setup)), verdict_(paragraph({}, "muted")) {
  setWindowTitle(setup_.title);
  QBoxLayout* column = columnIn(this, 12);
  column->setContentsMargins(18, 16, 18, 14);
  column->setSizeConstraint(QLayout::SetFixedSize);
  QLabel* introduction = paragraph(setup_.introduction);
  const int width = setup_.inputs != nullptr ? setup_.inputs->width() : kWidth;
  introduction->setFixedWidth(width);
  column->addWidget(introduction);
  if (setup_.inputs != nullptr) {
    column->addWidget(setup_.inputs);
    connect(setup_.inputs, &DialogInputs::edited, this, &ParameterDialog::check);
    verdict_->setMinimumHeight(4 * fontMetrics().lineSpacing());
  }

  auto* usual = new QWidget;
  auto* fold = new QToolButton;
  auto* advanced = new QWidget;

  QFormLayout* usualForm = formIn(usual);
  QFormLayout* advancedForm = formIn(advanced);
  for (const Parameter& parameter : setup_.parameters) {
    if (parameter.type == ParameterType::Choice && parameter.choices.size() < 2) continue;
    addField(parameter.advanced && setup_.foldAdvanced ? advancedForm : usualForm, parameter,
             startingValue(parameter, setup_.arguments));
  }

  // The Tab key follows the order in which the parts join the dialog.
  for (QWidget* part : QWidgetList{usual, fold, advanced, verdict_}) column->addWidget(part);

  fold->setText("Advanced");
  fold->setCheckable(true);
  fold->setArrowType(Qt::RightArrow);
  fold->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  fold->setIconSize({10, 10});
  setRole(fold, "link");
  fold->setVisible(advancedForm->rowCount() > 0);
  advanced->hide();
  usual->setVisible(usualForm->rowCount() > 0);
  connect(fold, &QToolButton::toggled, advanced, [this, fold, advanced](bool open) {
    fold->setArrowType(open ? Qt::DownArrow : Qt::RightArrow);
    advanced->setVisible(open);
    keepOnScreen();
  });

  verdict_->setObjectName("verdict");
  verdict_->setFixedWidth(width);
  verdict_->setAlignment(Qt::AlignTop);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  go_ = buttons->addButton(setup_.verb, QDialogButtonBox::AcceptRole);
  go_->setDefault(true);
  setRole(go_, "primary");
  column->addWidget(buttons);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(&checking_, &LatestTask::failed, this,
          [this](const QString& why) { report(why, false); });
  slow_.setSingleShot(true);
  connect(&slow_, &QTimer::timeout, this, [this] { report(kChecking, true); });
  if (setup_.check || setup_.inputs != nullptr) report(kChecking, true);
  check();
  if (setup_.inputs != nullptr) {
    setup_.inputs->setFocus(Qt::TabFocusReason);
  } else if (const QLayoutItem* first = usualForm->itemAt(0, QFormLayout::FieldRole)) {
    first->widget()->setFocus(Qt::TabFocusReason);
  }
}

/// The dialog grows downwards, which must not push its buttons off the screen.
void ParameterDialog::keepOnScreen() {
  if (!isVisible()) return;
  layout()->activate();
  const int beyond = geometry().bottom() + 24 - screen()->availableGeometry().bottom();
  if (beyond > 0) move(x(), std::max(y() - beyond, screen()->availableGeometry().top()));
}

void ParameterDialog::addField(QFormLayout* form, const Parameter& parameter,
                               const std::optional<Value>& value) {
  Field field{parameter, {}};
  QWidget* editor = nullptr;
  if (parameter.type == ParameterType::Flag) {
    auto* box = new QCheckBox;
    box->setChecked(value == Value(true));
    field.read = [box] { return box->isChecked(); };
    editor = box;
  } else if (parameter.type == ParameterType::Choice) {
    editor = makeChoice(field, value);
  } else if (parameter.type == ParameterType::Integer && value &&
             parameter.maximum <= std::numeric_limits<int>::max()) {
    editor = makeNumber(field, *value);
  } else {
    editor = makeText(field, value);
  }
  editor->setObjectName(qt(parameter.name));
  editor->setAccessibleName(qt(parameter.label));
  editor->setAccessibleDescription(qt(parameter.help));
  editor->setToolTip(toolTipOf(qt(parameter.help)));
  QLabel* label = fieldLabel(qt(parameter.label), kLabelWidth);
  if (parameter.type == ParameterType::Flag) label->setMinimumHeight(0);
  label->setToolTip(editor->toolTip());
  form->addRow(label, editor);
  if (!parameter.advanced || !setup_.foldAdvanced) {
    QLabel* help = paragraph(qt(parameter.help), "muted");
    help->setFixedWidth(kWidth);
    form->addRow(help);
  }
  fields_.push_back(std::move(field));
}

QWidget* ParameterDialog::makeChoice(Field& field, const std::optional<Value>& value) {
  auto* list = new QComboBox;
  if (!field.parameter.defaultValue && !field.parameter.required) list->addItem("Automatic");
  for (const Choice& choice : field.parameter.choices) {
    list->addItem(qt(choice.label), qt(choice.key));
    if (value == Value(choice.key)) list->setCurrentIndex(list->count() - 1);
  }
  field.read = [list]() -> std::optional<Value> {
    if (!list->currentData().isValid()) return std::nullopt;
    return list->currentData().toString().toStdString();
  };
  connect(list, &QComboBox::currentIndexChanged, this, &ParameterDialog::check);
  return list;
}

QWidget* ParameterDialog::makeNumber(Field& field, const Value& value) {
  QSpinBox* box =
      spinBox(static_cast<int>(field.parameter.minimum), static_cast<int>(field.parameter.maximum),
              static_cast<int>(std::get<std::int64_t>(value)));
  field.read = [box] { return std::int64_t{box->value()}; };
  connect(box, &QSpinBox::valueChanged, this, &ParameterDialog::check);
  return box;
}

QWidget* ParameterDialog::makeText(Field& field, const std::optional<Value>& value) {
  const Parameter parameter = field.parameter;
  auto* line = new QLineEdit(value ? qt(valueText(parameter, *value)) : QString());
  if (parameter.defaultValue) {
    line->setPlaceholderText(qt(valueText(parameter, *parameter.defaultValue)));
  } else {
    line->setPlaceholderText(parameter.type == ParameterType::Model ? "none" : "automatic");
  }
  if (parameter.type == ParameterType::Model) {
    QAction* browse = line->addAction(QIcon(":/icons/folder.svg"), QLineEdit::TrailingPosition);
    browse->setText("Choose a file");
    connect(browse, &QAction::triggered, this, [this, line] {
      chooseFilesToOpen(this, "Choose a model",
                        {"Models (*.ktensor *.ktensor.gz *.fibra)", "All files (*)"}, false,
                        [line](const QStringList& paths) { line->setText(paths.first()); });
    });
  }
  field.read = [line, parameter]() -> std::optional<Value> {
    if (line->text().trimmed().isEmpty()) return std::nullopt;
    return parseValue(parameter, line->text().trimmed().toStdString());
  };
  connect(line, &QLineEdit::textChanged, this, &ParameterDialog::check);
  return line;
}

Arguments ParameterDialog::arguments() const {
  Arguments arguments = setup_.arguments;
  for (const Field& field : fields_) {
    arguments.erase(field.parameter.name);
    if (const auto value = field.read()) arguments[field.parameter.name] = *value;
  }
  return arguments;
}

void ParameterDialog::check() {
  checking_.cancel();
  try {
    const Arguments given = arguments();
    DialogInputs::Check judge;
    if (setup_.inputs != nullptr) {
      judge = setup_.inputs->checkFor(given);
    } else if (setup_.check) {
      judge = [given, check = setup_.check](const Job& /*job*/) { return check(given); };
    } else {
      report({}, true);
      return;
    }
    slow_.start(kPatienceMilliseconds);
    checking_.run([this, judge](const Job& job) -> Completion {
      return [this, verdict = judge(job)] { report(verdict, true); };
    });
  } catch (const UsageError& error) {
    report(qt(error.what()), false);
  }
}

void ParameterDialog::report(const QString& text, bool possible) {
  slow_.stop();
  verdict_->setText(text);
  verdict_->setVisible(!text.isEmpty());
  setRole(verdict_, possible ? "muted" : "warning");
  go_->setEnabled(possible);
  keepOnScreen();
}

}  // namespace fibra::gui
