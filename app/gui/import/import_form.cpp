#include "fibra/gui/import/import_form.hpp"

#include <QBoxLayout>
#include <QCompleter>
#include <QFormLayout>
#include <QLineEdit>
#include <QToolButton>
#include <QValidator>
#include <algorithm>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr int kLabelWidth = 190;

constexpr std::array kShapingNames{"sheet", "files-as",     "rows-as", "columns-as",
                                   "split", "split-labels", "except"};

const Parameter& parameterNamed(std::string_view name) {
  return *std::ranges::find(importParameters(), name, &Parameter::name);
}

/// A recipe can come from anywhere, so an argument of another type counts as unset.
std::string textIn(const Arguments& arguments, std::string_view name) {
  const auto found = arguments.find(name);
  const auto* text = found != arguments.end() ? std::get_if<std::string>(&found->second) : nullptr;
  return text != nullptr ? *text : "";
}

void setText(Arguments& arguments, const std::string& name, const std::string& text) {
  arguments.erase(name);
  if (!text.empty()) arguments[name] = text;
}

bool needsColumn(const QString& aggregate) {
  return aggregate != "count" && aggregate != "presence";
}

class SpacesAsUnderscores : public QValidator {
 public:
  using QValidator::QValidator;
  State validate(QString& text, int& /*cursor*/) const override {
    text.replace(' ', '_');
    return Acceptable;
  }
};

QWidget* labelledRow(const QString& label, const QWidgetList& editors) {
  auto* row = new QWidget;
  QBoxLayout* parts = rowIn(row, 6);
  parts->addWidget(fieldLabel(label, kLabelWidth));
  for (QWidget* editor : editors) parts->addWidget(editor, 1);
  return row;
}

}  // namespace

ImportForm::ImportForm(ImportRequest start, std::function<void()> edited)
    : request_(std::move(start)),
      proposing_(request_.modes.empty()),
      edited_(std::move(edited)),
      fields_(kLabelWidth, edited_),
      shaping_(kLabelWidth,
               [this] {
                 showShaping();
                 edited_();
               }),
      modes_(new ModeList(request_.modes, columns_)),
      filters_(new FilterList(request_.filters, columns_)) {
  auto* files = new FileList(request_.files);
  files->edited = edited_;
  filters_->edited = [this] {
    showTimeZone();
    edited_();
  };
  modes_->edited = [this] {
    proposing_ = false;
    filters_->edited();
  };

  auto* absent = new QWidget;
  fields_.add(formIn(absent), parameterNamed("absent"), request_.arguments);
  auto* usual = new QWidget;
  auto* advanced = new QWidget;
  fields_.add(formIn(usual), parameterNamed("min-count"), request_.arguments);
  QFormLayout* advancedForm = formIn(advanced);
  for (const Parameter& parameter : importParameters()) {
    if (parameter.advanced && parameter.name != "min-count")
      fields_.add(advancedForm, parameter, request_.arguments);
  }
  fold_ = foldButton(advanced);
  QWidget* shaping = makeShaping();
  timeZone_ = makeTimeZone();

  QBoxLayout* column = columnIn(this, 4);
  column->setContentsMargins(0, 0, 8, 0);
  const auto section = [column](const char* heading, const QWidgetList& parts) {
    column->addWidget(plainLabel(heading, "heading"));
    for (QWidget* part : parts) column->addWidget(part);
    column->addSpacing(12);
  };
  section("FILES", {files});
  section("MODES", {modes_, shaping, timeZone_});
  section("VALUES", {makeValues(), absent});
  section("ROWS TO KEEP", {filters_, usual});
  column->addWidget(fold_);
  column->addWidget(advanced);
  column->addStretch();
  setTable({});
}

QWidget* ImportForm::makeShaping() {
  auto* part = new QWidget;
  shapingForm_ = formIn(part);
  for (const char* name : kShapingNames)
    shaping_.add(shapingForm_, parameterNamed(name), request_.arguments);
  for (QLineEdit* line : part->findChildren<QLineEdit*>()) {
    line->setPlaceholderText(line->objectName().endsWith("-as") ? "no; or type a name" : "none");
    connect(line, &QLineEdit::textEdited, this, [this] { proposing_ = false; });
  }
  part->findChild<QLineEdit*>("rows-as")->setPlaceholderText("as their column is headed");
  return part;
}

void ImportForm::showShaping() {
  const Arguments given = shaping_.changesTo({});
  const bool wide = given.contains("columns-as");
  const std::map<std::string, bool> apply{{"files-as", severalParts_},
                                          {"columns-as", true},
                                          {"rows-as", wide},
                                          {"split", wide},
                                          {"split-labels", given.contains("split")},
                                          {"except", wide},
                                          {"sheet", false}};
  for (QWidget* editor : shaping_.editors()) {
    const std::string name = editor->objectName().toStdString();
    shapingForm_->setRowVisible(editor, apply.at(name) || given.contains(name));
  }
  if (wide && request_.arguments.erase("value") > 0) request_.arguments.erase("aggregate");
  showValues();
}

QWidget* ImportForm::makeValues() {
  aggregate_ = new ElidedList("aggregate", "What a cell holds");
  for (const Choice& choice : parameterNamed("aggregate").choices)
    aggregate_->addItem(qt(choice.label), qt(choice.key));
  value_ = new ElidedList("value", "Value column");
  connect(aggregate_, &QComboBox::currentIndexChanged, this, &ImportForm::chooseAggregate);
  connect(value_, &QComboBox::currentIndexChanged, this, [this] {
    proposing_ = false;
    setText(request_.arguments, "value", value_->currentData().toString().toStdString());
    edited_();
  });
  return labelledRow("Each cell holds", {aggregate_, value_});
}

void ImportForm::chooseAggregate() {
  proposing_ = false;
  const QString aggregate = aggregate_->currentData().toString();
  std::string value = needsColumn(aggregate) ? textIn(request_.arguments, "value") : "";
  for (const table::ColumnPreview& column : columns_) {
    if (needsColumn(aggregate) && !isWide() && value.empty() &&
        column.kind == table::ColumnKind::Number &&
        std::ranges::count(request_.modes, column.name, &table::ModeSpec::column) == 0)
      value = column.name;
  }
  setText(request_.arguments, "aggregate", aggregate.toStdString());
  setText(request_.arguments, "value", value);
  showValues();
  edited_();
}

void ImportForm::showValues() {
  const QSignalBlocker quietAggregate(aggregate_);
  const QSignalBlocker quietValue(value_);
  const std::string value = textIn(request_.arguments, "value");
  QString aggregate = qt(textIn(request_.arguments, "aggregate"));
  if (aggregate.isEmpty()) aggregate = value.empty() && !isWide() ? "count" : "sum";
  aggregate_->setCurrentIndex(aggregate_->findData(aggregate));
  listColumns(value_, columns_, value);
  value_->setVisible(!isWide() && (needsColumn(aggregate) || !value.empty()));
}

QWidget* ImportForm::makeTimeZone() {
  const Parameter& parameter = parameterNamed("timezone");
  auto* zones = new QComboBox;
  zones->setObjectName("timezone");
  zones->setAccessibleName(qt(parameter.label));
  zones->setToolTip(toolTipOf(qt(parameter.help)));
  zones->setEditable(true);
  zones->setInsertPolicy(QComboBox::NoInsert);
  zones->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  zones->setMaxVisibleItems(14);
  for (const std::string& name : table::timeZoneNames()) zones->addItem(qt(name));
  zones->completer()->setFilterMode(Qt::MatchContains);
  zones->completer()->setCompletionMode(QCompleter::PopupCompletion);
  // The names have no spaces: "new y" is on its way to New_York.
  zones->setValidator(new SpacesAsUnderscores(zones));
  zones->lineEdit()->setPlaceholderText("As written; type a city to search");
  const QString zone = qt(textIn(request_.arguments, "timezone"));
  zones->setCurrentIndex(zones->findText(zone));
  zones->setEditText(zone);
  connect(zones, &QComboBox::editTextChanged, this, [this](const QString& text) {
    setText(request_.arguments, "timezone", text.toStdString());
    edited_();
  });
  return labelledRow(qt(parameter.label), {zones});
}

void ImportForm::showTimeZone() {
  const auto timed = [this](const auto& use) {
    const int place = placeOf(columns_, use.column);
    return place >= 0 && columns_[place].kind == table::ColumnKind::Time;
  };
  // A zone that has been typed may be what an error is about.
  const std::string zone = textIn(request_.arguments, "timezone");
  timeZone_->setVisible(
      std::ranges::any_of(request_.modes, table::binsTimes, &table::ModeSpec::bin) ||
      std::ranges::any_of(request_.modes, timed) || std::ranges::any_of(request_.filters, timed) ||
      (!zone.empty() && zone != "UTC"));
}

void ImportForm::setTable(const table::Preview& preview) {
  columns_ = preview.columns;
  severalParts_ = preview.parts > 1;
  if (proposing_) {
    request_.modes = preview.proposedModes;
    request_.arguments.erase("aggregate");
    setText(request_.arguments, "value", preview.proposedValue);
    const Arguments proposed = proposedArguments(preview);
    for (QWidget* editor : shaping_.editors()) {
      const QSignalBlocker quiet(editor);
      const std::string name = editor->objectName().toStdString();
      if (name != "sheet") shaping_.set(name, qt(textIn(proposed, name)));
    }
  }
  modes_->rebuild();
  filters_->rebuild();
  showShaping();
  showTimeZone();
}

void ImportForm::answer(const std::string& parameter, const QString& value) {
  fields_.set(parameter, value);
  shaping_.set(parameter, value);
}

void ImportForm::reveal(const std::string& parameter) {
  fold_->setChecked(true);
  if (auto* editor = findChild<QWidget*>(qt(parameter))) editor->setFocus();
}

ImportRequest ImportForm::request() const {
  ImportRequest request = request_;
  request.arguments = shaping_.appliedTo(fields_.appliedTo(request.arguments));
  std::erase_if(request.filters, [](const table::Filter& f) { return f.operand.empty(); });
  for (const table::ModeSpec& mode : request.modes) {
    if (table::hasWidth(mode.bin) && mode.width <= 0)
      throw UsageError("The bins of " + mode.column +
                       " need a width above 0, such as 10, 0.5 or 15min.");
  }
  return request;
}

ImportRequest ImportForm::source() const {
  Arguments arguments = fields_.appliedTo({});
  for (const char* name : {"min-count", "absent", "bad-rows", "totals", "labels"})
    arguments.erase(name);
  setText(arguments, "sheet", textIn(shaping_.appliedTo({}), "sheet"));
  return {request_.files, {}, {}, arguments};
}

}  // namespace fibra::gui
