#include "fibra/gui/dialogs/product_inputs.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QFormLayout>
#include <QSpinBox>
#include <limits>

#include "fibra/gui/dialogs/run_on_field.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/operations/cluster/parameters.hpp"

namespace fibra::gui {
namespace {

constexpr int kProductWidth = 600;
constexpr int kProductLabelWidth = 110;
constexpr int kLongest = std::numeric_limits<int>::max();
constexpr const char* kTransposes[] = {"transpose-a", "transpose-b"};
constexpr const char* kMode = "mode";

constexpr std::array<std::string_view, 2> kProducts{"multiply", "sddmm"};

/// The rows of the form.
enum Row { Kind, First, Size, Along, Second, Third, Width };

bool isOwn(const std::string& parameter) {
  return parameter == kTransposes[0] || parameter == kTransposes[1] || parameter == kMode ||
         RunOnField::sets(parameter);
}

}  // namespace

bool ProductInputs::offers(const Operation& operation) {
  return std::ranges::count(kProducts, operation.key) > 0;
}

Call ProductInputs::usualCall(const Item& data) {
  // Each fibre of a tensor grows to the whole width.
  const Index width = data.shape.size() > 2 ? 4 : 32;
  return Call(kProducts[0], {data, RandomOperand{data.shape.back(), width}});
}

void ProductInputs::ask(const CallQuestion& question) {
  const Call& start = question.call;
  auto* inputs = new ProductInputs(question.project);
  inputs->restore(start);
  ParameterDialog::Setup setup{"Multiply",
                               "Multiply two matrices, or a tensor by a vector or a matrix along "
                               "one of its modes. The result joins the project.",
                               "Multiply", inputs->parameters().value(), start.arguments};
  setup.advancedColumns = 2;
  setup.inputs = inputs;
  askWithEstimate(question, std::move(setup), std::bind_front(&ProductInputs::callFor, inputs));
}

ProductInputs::ProductInputs(const Project& project)
    : form_(formIn(this)),
      kind_(new ElidedList("product", "Product")),
      rows_(makeLength("rows", "Rows of the random operand", 100'000)),
      columns_(makeLength("columns", "Columns of the random operand", 16)),
      mode_(new ElidedList(kMode, "Along mode")),
      width_(makeLength("width", "Width of the random operand", 32)),
      runOn_(new RunOnField([this] { emit edited(); })) {
  setFixedWidth(kProductWidth);
  for (const Item& item : project.items()) {
    if (item.dataFacts() != nullptr) items_.push_back(item);
  }
  const auto addRow = [this](const QString& name, QWidget* field) {
    form_->addRow(fieldLabel(name, kProductLabelWidth), field);
  };
  kind_->addItems({"A · B", "Sampled (SDDMM): S ∘ (X · Yᵀ), at the entries of S"});
  addRow("Product", kind_);
  addSlot(0);
  auto* size = new QWidget;
  QBoxLayout* lengths = rowIn(size);
  lengths->addWidget(rows_, 1);
  lengths->addWidget(plainLabel("×"));
  lengths->addWidget(columns_, 1);
  addRow("Its size", size);
  addRow("Along mode", mode_);
  addSlot(1);
  addSlot(2);
  addRow("Random width", width_);
  addRow("Run on", runOn_);
  setFocusProxy(slots_[1].list);

  connect(slots_[0].list, &QComboBox::currentIndexChanged, this, &ProductInputs::listModes);
  for (const auto* list : findChildren<QComboBox*>())
    connect(list, &QComboBox::currentIndexChanged, this, &ProductInputs::adapt);
}

void ProductInputs::addSlot(std::size_t number) {
  Slot& slot = slots_[number];
  slot = {fieldLabel({}, kProductLabelWidth),
          new ElidedList(QString("operand %1").arg(number + 1), {}), nullptr,
          number == 1   ? 1U
          : number == 2 ? 2U
                        : 3U};
  slot.list->addItem("Random dense, with values from 0 to 1");
  for (const Item& item : items_)
    slot.list->addItem(QString("%1 (%2)").arg(qt(item.name), qt(formatShape(item.shape))));
  auto* field = new QWidget;
  QBoxLayout* row = rowIn(field);
  row->addWidget(slot.list, 1);
  if (number < std::size(kTransposes)) {
    slot.transposed = new QCheckBox("Transposed");
    slot.transposed->setObjectName(kTransposes[number]);
    slot.transposed->setAccessibleName(number == 0 ? "Transpose A" : "Transpose B");
    row->addWidget(slot.transposed);
    connect(slot.transposed, &QCheckBox::toggled, this, &DialogInputs::edited);
  }
  form_->addRow(slot.label, field);
}

QSpinBox* ProductInputs::makeLength(const QString& name, const QString& accessibleName, int value) {
  QSpinBox* box = spinBox(1, kLongest, value);
  box->setObjectName(name);
  box->setAccessibleName(accessibleName);
  connect(box, &QSpinBox::valueChanged, this, &DialogInputs::edited);
  return box;
}

void ProductInputs::restore(const Call& start) {
  const auto isSet = [&](const char* flag) {
    const auto found = start.arguments.find(flag);
    return found != start.arguments.end() && found->second == Value(true);
  };
  const auto setLength = [](QSpinBox* box, Index length) {
    box->setValue(static_cast<int>(std::min<Index>(length, kLongest)));
  };
  runOn_->restore(start.arguments);
  kind_->setCurrentIndex(start.operation->key == kProducts[0] ? 0 : 1);
  for (std::size_t k = 0; k < std::min(start.inputs.size(), slots_.size()); ++k) {
    Slot& slot = slots_[k];
    const bool turned = slot.transposed != nullptr && isSet(kTransposes[k]);
    if (turned) slot.transposed->setChecked(true);
    if (const auto* item = std::get_if<Item>(&start.inputs[k].operand)) {
      const auto found = std::ranges::find(items_, item->id, &Item::id);
      if (found != items_.end())
        slot.list->setCurrentIndex(static_cast<int>(found - items_.begin()) + 1);
      continue;
    }
    const auto& random = std::get<RandomOperand>(start.inputs[k].operand);
    slot.seed = random.seed;
    if (k == 0) setLength(rows_, random.rows);
    setLength(k == 0 ? columns_ : width_, k > 0 && turned ? random.rows : random.columns);
  }
  const auto mode = start.arguments.find(kMode);
  const auto* along =
      mode != start.arguments.end() ? std::get_if<std::int64_t>(&mode->second) : nullptr;
  if (along != nullptr && *along >= 1 && *along <= mode_->count())
    mode_->setCurrentIndex(static_cast<int>(*along) - 1);
  adapt();
}

void ProductInputs::listModes() {
  const QSignalBlocker quiet(mode_);
  mode_->clear();
  naming_.cancel();
  const Item* item = itemIn(0);
  if (item == nullptr) return;
  const auto list = [this, shape = item->shape](const Modes& modes) {
    for (std::size_t n = 0; n < shape.size(); ++n) {
      const QString text = QString("%1 (%2)").arg(qt(modes[n].title(n)), countText(shape[n]));
      if (std::cmp_equal(n, mode_->count())) mode_->addItem({});
      mode_->setItemText(static_cast<int>(n), text);
    }
  };
  list(unlabelledModes(item->shape));
  mode_->setCurrentIndex(mode_->count() - 1);
  // The names come with the data, which may still be in the project file.
  if (item->shape.size() < 2) return;
  naming_.run([list, data = *item](const Job& /*job*/) -> Completion {
    return std::bind_front(list, data.modes());
  });
}

void ProductInputs::adapt() {
  for (std::size_t k = 0; k < slots_.size(); ++k) {
    const QString name(QChar((sampled() ? "SXY" : "ABC")[k]));
    slots_[k].label->setText(name);
    slots_[k].list->setAccessibleName("Operand " + name);
    if (slots_[k].transposed != nullptr) slots_[k].transposed->setVisible(canTranspose(k));
  }
  form_->setRowVisible(Size, itemIn(0) == nullptr);
  form_->setRowVisible(Along, alongMode());
  form_->setRowVisible(Third, sampled());
  form_->setRowVisible(Width, itemIn(1) == nullptr && (!sampled() || itemIn(2) == nullptr));
  runOn_->restrict(sampled()                  ? "SDDMM runs in one process."
                   : firstShape().size() != 2 ? "Several processes need a matrix as A."
                   : itemIn(0) == nullptr     ? "Several processes need a sparse A."
                                              : "");
  emit edited();
}

const Operation& ProductInputs::operation() const {
  return operationFor(kProducts.at(kind_->currentIndex()));
}
bool ProductInputs::sampled() const { return kind_->currentIndex() == 1; }

const Item* ProductInputs::itemIn(std::size_t slot) const {
  const int chosen = slots_[slot].list->currentIndex();
  return chosen > 0 ? &items_[chosen - 1] : nullptr;
}

/// A matrix has its transpose for that, unless a recipe has named its first mode.
bool ProductInputs::alongMode() const {
  const std::size_t order = firstShape().size();
  return !sampled() && (order > 2 || (order == 2 && mode_->currentIndex() == 0));
}

bool ProductInputs::canTranspose(std::size_t slot) const {
  if (slots_[slot].transposed == nullptr || (slot == 0 && alongMode())) return false;
  return !sampled() && (itemIn(slot) == nullptr || itemIn(slot)->shape.size() == 2);
}

bool ProductInputs::transposed(std::size_t slot) const {
  return canTranspose(slot) && slots_[slot].transposed->isChecked();
}

Shape ProductInputs::firstShape() const {
  if (const Item* item = itemIn(0)) return item->shape;
  return {static_cast<Index>(rows_->value()), static_cast<Index>(columns_->value())};
}

Call ProductInputs::callFor(const Arguments& arguments) const {
  Call call(operation().key, {}, arguments);
  const auto add = [&](std::size_t slot, Index rows, Index columns) {
    call.inputs.push_back(
        {operation().inputs[slot].role, RandomOperand{rows, columns, slots_[slot].seed}});
    if (const Item* item = itemIn(slot)) call.inputs.back().operand = *item;
    if (transposed(slot)) call.arguments[kTransposes[slot]] = true;
  };
  Shape shape = firstShape();
  auto width = static_cast<Index>(width_->value());
  add(0, shape.front(), shape.back());
  if (sampled()) {
    for (const Item* given : {itemIn(1), itemIn(2)}) {
      if (given != nullptr) width = given->shape.size() > 1 ? given->shape.back() : 1;
    }
    add(1, shape.front(), width);
    add(2, shape.back(), width);
    return call;
  }
  if (transposed(0)) std::ranges::reverse(shape);
  if (alongMode()) call.arguments[kMode] = std::int64_t{mode_->currentIndex() + 1};
  const Index inner = alongMode() ? shape[mode_->currentIndex()] : shape.back();
  add(1, transposed(1) ? width : inner, transposed(1) ? inner : width);
  return call;
}

Arguments ProductInputs::arguments() const { return runOn_->arguments(); }

std::optional<std::vector<Parameter>> ProductInputs::parameters() const {
  std::vector<Parameter> others;
  for (Parameter parameter : operation().parameters({})) {
    if (isOwn(parameter.name)) continue;
    if (isClusterParameter(parameter.name)) {
      // The window asks about the port if the need arises.
      if (!runOn_->severalProcesses() || parameter.name == "control-port") continue;
      // A list that may be left unset starts with "Automatic" anyway.
      std::erase_if(parameter.choices, [](const Choice& each) { return each.key == "auto"; });
    }
    parameter.advanced = true;
    others.push_back(std::move(parameter));
  }
  return others;
}

}  // namespace fibra::gui
