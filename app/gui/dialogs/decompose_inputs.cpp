#include "fibra/gui/dialogs/decompose_inputs.hpp"

#include <QCheckBox>
#include <QFormLayout>
#include <QRegularExpression>
#include <QSpinBox>
#include <algorithm>
#include <array>

#include "fibra/base/list_text.hpp"
#include "fibra/decompose/cp_als.hpp"
#include "fibra/decompose/method.hpp"
#include "fibra/gui/dialogs/mode_ticks.hpp"
#include "fibra/gui/dialogs/run_on_field.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/widgets/elided_list.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/operations/cluster/parameters.hpp"
#include "fibra/operations/fit/rank_sweep.hpp"
#include "fibra/prepare/selection.hpp"

namespace fibra::gui {
namespace {

constexpr int kFitWidth = 620;
constexpr int kFitLabelWidth = 120;
constexpr Index kMostRank = 10'000;
/// The parameters that the inputs set themselves.
constexpr std::array kOwn{"rank",   "ranks",    "method", "loss",         "smooth",
                          "sparse", "unimodal", "absent", "nonneg-modes", "fixed"};

/// Those beside CP's, each of which is a method in the list.
bool fitsAnotherKind(const Operation& operation) {
  return operation.model != nullptr && !operation.has("method");
}

Parameter named(Parameters parameters, std::string_view name) {
  return *findParameter(parameters, name);
}

int wholeOf(const std::optional<Value>& value, int otherwise) {
  const auto* whole = value ? std::get_if<std::int64_t>(&*value) : nullptr;
  return whole != nullptr ? static_cast<int>(*whole) : otherwise;
}

int wholeOf(const Arguments& arguments, const char* name, int otherwise) {
  return arguments.contains(name) ? wholeOf(arguments.at(name), otherwise) : otherwise;
}

QSpinBox* makeCount(const QString& name, const QString& accessibleName, Index most, int value) {
  QSpinBox* box = spinBox(1, static_cast<int>(std::clamp<Index>(most, 1, kMostRank)), value);
  box->setObjectName(name);
  box->setAccessibleName(accessibleName);
  box->setFixedWidth(84);
  return box;
}

}  // namespace

void DecomposeInputs::ask(const CallQuestion& question) {
  auto* inputs = new DecomposeInputs(question);
  Arguments arguments = question.call.arguments;
  const std::string half = argumentText(arguments, "split-half").toStdString();
  for (std::size_t n = 0; n < inputs->modes_.size(); ++n) {
    if (!half.empty() && prepare::listsMode(joinList({&half, 1}), inputs->modes_, n))
      arguments["split-half"] = prepare::modeKey(inputs->modes_, n);
  }
  askWithEstimate(
      question,
      {.title = "Decompose",
       .introduction =
           QString("Describe “%1” by a few components, each with a profile along every mode.")
               .arg(qt(inputs->data_.name)),
       .verb = "Decompose",
       .parameters = inputs->parameters().value(),
       .arguments = arguments,
       .inputs = inputs,
       .verdictLines = 3,
       .advancedColumns = 2},
      std::bind_front(&DecomposeInputs::callFor, inputs));
}

DecomposeInputs::DecomposeInputs(const CallQuestion& question)
    : data_(question.call.first()),
      modes_(question.modes),
      proposal_(proposeCp(data_)),
      form_(formIn(this)),
      advice_(paragraph({}, "muted")),
      cpRanks_(new QWidget),
      range_(new QWidget),
      find_(new QCheckBox("Find the rank")),
      modeRanks_(new QWidget),
      start_(new ElidedList("start", "Start from")),
      constrain_(new QCheckBox("Constrain")),
      given_(question.call.arguments),
      couple_(new ElidedList("couple", "Couple with")),
      runOn_(new RunOnField([this] { emit edited(); })) {
  setFixedWidth(kFitWidth);
  form_->setVerticalSpacing(4);
  std::ranges::copy_if(question.project.items(), std::back_inserter(models_),
                       [&](const Item& item) {
                         return item.modelFacts() != nullptr && item.shape.size() == modes_.size();
                       });
  const Call& call = question.call;
  const Arguments& given = call.arguments;
  const bool other = fitsAnotherKind(*call.operation);
  method_ = makeChoice("method", given);
  for (const Operation& each : operations()) {
    if (fitsAnotherKind(each) && each.sweepOf.empty() &&
        (!each.has("slices") || modes_.size() <= 3))
      method_->addItem(qt(each.title), qt(each.key));
  }
  if (other) method_->setCurrentIndex(method_->findData(qt(call.operation->model->key)));
  absent_ = makeChoice("absent", other && !given.contains("absent") ? proposal_.arguments : given);
  advice_->setObjectName("advice");
  advice_->setAlignment(Qt::AlignTop);
  advice_->setFixedSize(kFitWidth - kFitLabelWidth - 12, 3 * fontMetrics().lineSpacing() + 4);
  const auto changed = [this] { adapt(); };
  nonNegative_ = new ModeTicks("nonneg", "Non-negative in", modes_,
                               argumentText(given, "nonneg-modes"), true, changed);
  fixed_ =
      new ModeTicks("fixed", "Hold fixed", modes_, argumentText(given, "fixed"), false, changed);

  addRow("Method", method_);
  form_->addRow(QString(), advice_);
  addRow("Absent cells are", absent_);
  addRow("Non-negative in", nonNegative_);
  addRanks(call);
  addStructure(question);
  addRow("Start from", start_);
  addRow("Hold fixed", fixed_);
  addRow("Run on", runOn_);
  runOn_->restore(given);
  listStarts(call.find("start") != nullptr ? call.find("start")->id : kNoItem);
  setFocusProxy(ranksByMode() ? ranks_[0] : find_->isChecked() ? highest_ : rank_);

  connect(method_, &QComboBox::currentIndexChanged, this,
          [this] { listStarts(start() != nullptr ? start()->id : kNoItem); });
  for (QCheckBox* box : {find_, constrain_}) connect(box, &QCheckBox::toggled, this, changed);
  for (QComboBox* list : {method_, absent_, start_, couple_})
    connect(list, &QComboBox::currentIndexChanged, this, changed);
  for (QSpinBox* box : findChildren<QSpinBox*>())
    connect(box, &QSpinBox::valueChanged, this, &DialogInputs::edited);
  adapt();
}

void DecomposeInputs::addRow(const QString& label, QWidget* field) {
  form_->addRow(fieldLabel(label, kFitLabelWidth), field);
}

QComboBox* DecomposeInputs::makeChoice(const char* name, const Arguments& arguments) {
  const Parameter parameter = named(cpParameters(), name);
  auto* list = new ElidedList(name, qt(parameter.label));
  list->setToolTip(toolTipOf(qt(parameter.help)));
  for (const auto& [key, label] : parameter.choices) list->addItem(qt(label), qt(key));
  list->setCurrentIndex(std::max(list->findData(argumentText(arguments, name)), 0));
  return list;
}

void DecomposeInputs::addRanks(const Call& call) {
  const int usual = wholeOf(named(cpParameters(), "rank").suggestion, 1);
  const QString text = argumentText(call.arguments, "ranks");
  const bool sweep = !call.operation->sweepOf.empty();
  const auto numberAt = [&](bool ofSweep, qsizetype k, int otherwise) {
    const int number = text.split(ofSweep ? '-' : ',').value(k).toInt();
    return ofSweep == sweep && number > 0 ? number : otherwise;
  };
  rank_ = makeCount("rank", "Rank", kMostRank, wholeOf(call.arguments, "rank", usual));
  lowest_ = makeCount("lowest", "Lowest rank", kMostRank, numberAt(true, 0, 1));
  highest_ = makeCount("highest", "Highest rank", kMostRank, numberAt(true, 1, usual));
  QBoxLayout* range = rowIn(range_);
  for (QWidget* part : QWidgetList{lowest_, plainLabel("to"), highest_}) range->addWidget(part);
  find_->setObjectName("find");
  find_->setToolTip("Fit each rank of a range, and suggest one.");
  find_->setChecked(sweep);
  QBoxLayout* row = rowIn(cpRanks_, 14);
  for (QWidget* part : QWidgetList{rank_, range_, find_, constrain_}) row->addWidget(part);
  row->addStretch();
  addRow("Rank", cpRanks_);

  constexpr Index kUsualModeRank = 4;
  const Index shortest = std::ranges::min(data_.shape);
  QWidgetList parts;
  for (qsizetype n = 0; n < std::ssize(modes_); ++n) {
    const QString title = qt(modes_[n].title(n));
    const Index rank = std::min(kUsualModeRank, modes_.size() == 2 ? shortest : modes_[n].length);
    ranks_.push_back(makeCount(QString("rank %1").arg(n + 1), "Rank in " + title, modes_[n].length,
                               numberAt(false, n, static_cast<int>(rank))));
    parts << new QWidget;
    QBoxLayout* column = columnIn(parts.last(), 2);
    column->addWidget(ranks_.back());
    column->addWidget(new ElidedLabel(title, "muted"));
    parts.last()->setFixedWidth(ranks_.back()->width());
  }
  layOutByMode(modeRanks_, parts);
  addRow("Ranks", modeRanks_);
}

void DecomposeInputs::addStructure(const CallQuestion& question) {
  constrain_->setObjectName("constrain");
  constrain_->setToolTip("Ask for loadings that are smooth, sparse, or have one peak.");
  const std::vector<Parameter> all = cpParameters();
  for (const char* key : Constraint::kKeys) {
    const QString label = qt(named(all, key).label) + " in";
    const QString ticked = argumentText(given_, key).remove(QRegularExpression(":[-+.0-9eE]+"));
    constraints_.push_back(new ModeTicks(key, label, modes_, ticked, false, [this] { adapt(); }));
    addRow(label, constraints_.back());
    if (!ticked.isEmpty()) constrain_->setChecked(true);
  }
  for (const Given& given : question.call.inputs) {
    if (given.role == "couple") coupled_.push_back(itemOf(given.operand));
  }
  couple_->setToolTip(
      "A second data set, which shares the loadings of the modes of the same name.");
  couple_->addItem("No other data set");
  for (const Item& item : question.project.items()) {
    if (item.dataFacts() == nullptr || item.id == data_.id || item.shape.size() < 2 ||
        item.record.bench)
      continue;
    others_.push_back(item);
    const bool first = !coupled_.empty() && coupled_[0].id == item.id;
    couple_->addItem(qt(item.name) +
                     (first && coupled_.size() > 1 ? ", and the others as before" : ""));
    if (first) couple_->setCurrentIndex(couple_->count() - 1);
  }
  addRow("Couple with", couple_);
}

bool DecomposeInputs::constrains() const {
  return !fitsAnotherKind(operation()) &&
         findMethod(method_->currentData().toString().toStdString()).structured.prepare != nullptr;
}

bool DecomposeInputs::couples() const {
  return constrains() && !others_.empty() &&
         !findMethod(method_->currentData().toString().toStdString()).generalised;
}

void DecomposeInputs::addConstraints(Arguments& arguments) const {
  for (std::size_t k = 0; constrains() && constrain_->isChecked() && k < constraints_.size(); ++k) {
    if (constraints_[k]->count() == 0) continue;
    std::vector<std::string> modes = splitList(constraints_[k]->list());
    for (const std::string& before :
         splitList(argumentText(given_, Constraint::kKeys.at(k)).toStdString()))
      std::ranges::replace_if(
          modes, [&](const std::string& mode) { return before.starts_with(mode + ':'); }, before);
    arguments[Constraint::kKeys.at(k)] = joinList(modes);
  }
}

void DecomposeInputs::listStarts(ItemId wanted) {
  const QSignalBlocker quiet(start_);
  start_->clear();
  start_->addItem("No model: start afresh", -1);
  for (int k = 0; k < std::ssize(models_); ++k) {
    if (models_[k].kind() != operation().model) continue;
    start_->addItem(qt(models_[k].name), k);
    if (models_[k].id == wanted) start_->setCurrentIndex(start_->count() - 1);
  }
}

void DecomposeInputs::adapt() {
  const bool byMode = ranksByMode();
  const bool sweep = sweeps();
  const Item* from = start();
  const QString method = method_->currentData().toString();
  const QString proposed = argumentText(proposal_.arguments, "method");
  advice_->setText(method == proposed ? "Proposed. " + qt(proposal_.reason)
                                      : QString("%1 For this data Fibra proposes “%2”.")
                                            .arg(qt(fitsAnotherKind(operation())
                                                        ? operation().advice
                                                        : findMethod(method.toStdString()).advice),
                                                 method_->itemText(method_->findData(proposed))));
  form_->setRowVisible(nonNegative_, takes("nonneg-modes"));
  constrain_->setVisible(constrains());
  for (ModeTicks* ticks : constraints_)
    form_->setRowVisible(ticks, constrains() && constrain_->isChecked());
  form_->setRowVisible(couple_, couples());
  form_->setRowVisible(absent_, !fillsShape(data_.shape, data_.dataFacts()->statistics.entries) ||
                                    absent_->currentData() == "unknown");
  form_->setRowVisible(cpRanks_, !byMode);
  form_->setRowVisible(modeRanks_, byMode);
  form_->setRowVisible(start_, !sweep && start_->count() > 1);
  form_->setRowVisible(fixed_, takes("fixed") && from != nullptr);
  find_->setVisible(findSweepOf(singleFit()) != nullptr);
  rank_->setVisible(!sweep);
  range_->setVisible(sweep);
  rank_->setEnabled(from == nullptr);
  modeRanks_->setEnabled(from == nullptr);
  if (from != nullptr && !byMode)
    rank_->setValue(static_cast<int>(from->modelFacts()->weights.size()));
  for (std::size_t n = 0; from != nullptr && byMode && n < ranks_.size(); ++n)
    ranks_[n]->setValue(static_cast<int>(from->modelFacts()->ranks[n]));
  runOn_->restrict(needsOneProcess());
  form_->setRowVisible(runOn_, needsOneProcess().isEmpty() || runOn_->wantsSeveral());
  emit edited();
}

QString DecomposeInputs::needsOneProcess() const {
  if (method_->currentData() != "als") return "Several processes fit only least squares.";
  if (constrain_->isChecked() || couple_->currentIndex() > 0)
    return "Constraints and coupling need one process.";
  if (sweeps()) return "Finding the rank runs in one process.";
  if (absent_->currentData() == "unknown") return "Unknown cells need one process.";
  return start() != nullptr && fixed_->count() > 0 ? "Fixed modes need one process." : "";
}

const Operation& DecomposeInputs::singleFit() const {
  const Operation* listed = findOperation(method_->currentData().toString().toStdString());
  return listed != nullptr ? *listed : operationFor("cp");
}

const Operation& DecomposeInputs::operation() const {
  const Operation* sweep = find_->isChecked() ? findSweepOf(singleFit()) : nullptr;
  return sweep != nullptr ? *sweep : singleFit();
}

bool DecomposeInputs::takes(const char* parameter) const {
  const std::vector<Parameter> all = operation().parameters(methodArguments());
  const Parameter* found = findParameter(all, parameter);
  return found != nullptr && found->idle.empty();
}

const Item* DecomposeInputs::start() const {
  const int k = start_->currentIndex() > 0 ? start_->currentData().toInt() : -1;
  return k >= 0 && !sweeps() ? &models_[k] : nullptr;
}

Arguments DecomposeInputs::methodArguments() const {
  if (fitsAnotherKind(operation())) return {};
  return {{"method", method_->currentData().toString().toStdString()},
          {"absent", absent_->currentData().toString().toStdString()}};
}

Arguments DecomposeInputs::arguments() const {
  Arguments arguments = methodArguments();
  arguments.merge(runOn_->arguments());
  if (ranksByMode()) {
    QStringList ranks;
    for (const QSpinBox* box : ranks_) ranks << QString::number(box->value());
    arguments["ranks"] = ranks.join(',').toStdString();
  } else if (sweeps()) {
    arguments["ranks"] =
        QString("%1-%2").arg(lowest_->value()).arg(highest_->value()).toStdString();
  } else {
    arguments["rank"] = std::int64_t{rank_->value()};
  }
  if (const bool unknown = absent_->currentData() == "unknown";
      fitsAnotherKind(operation()) && unknown != data_.hasUnknownCells())
    arguments["absent"] = unknown ? "unknown" : "zero";
  addConstraints(arguments);
  if (takes("nonneg-modes") && nonNegative_->count() < modes_.size()) {
    if (nonNegative_->count() == 0) throw UsageError("Tick a mode that is to be non-negative.");
    arguments["nonneg-modes"] = nonNegative_->list();
  }
  if (takes("fixed") && start() != nullptr && fixed_->count() > 0) {
    if (fixed_->count() == modes_.size())
      throw UsageError("Leave a mode free, or nothing can be fitted.");
    arguments["fixed"] = fixed_->list();
  }
  return arguments;
}

std::optional<std::vector<Parameter>> DecomposeInputs::parameters() const {
  std::vector<Parameter> others = operation().parameters(methodArguments());
  std::erase_if(others, [&](const Parameter& each) {
    return !each.idle.empty() || std::ranges::count(kOwn, each.name) > 0 ||
           isClusterParameter(each.name) ||
           (each.name == "couple-weights" && (!couples() || couple_->currentIndex() == 0)) ||
           (start() != nullptr &&
            (each.name == "init" || each.name == "starts" || each.name == "split-half"));
  });
  for (Parameter& parameter : others) {
    const bool role = parameter.name == "slices" || parameter.name == "varying";
    parameter.advanced = !role;
    // A matrix's slices are an attribute's groups.
    if (parameter.name == "slices" && modes_.size() == 2) parameter.type = ParameterType::Text;
    if (parameter.name == "init") parameter.label = "Start from a file";
    if (parameter.type != ParameterType::Mode) continue;
    parameter.type = ParameterType::Choice;
    parameter.defaultValue = "";
    parameter.choices = {{"", role ? "automatic" : "No"}};
    for (std::size_t n = 0; n < modes_.size(); ++n)
      parameter.choices.push_back({prepare::modeKey(modes_, n), modes_[n].title(n)});
  }
  return others;
}

Call DecomposeInputs::callFor(const Arguments& arguments) const {
  Call call(operation().key, {data_}, arguments);
  if (start() != nullptr) call.inputs.push_back({"start", *start()});
  if (!couples() || couple_->currentIndex() == 0) return call;
  const Item& other = others_[couple_->currentIndex() - 1];
  for (const Item& each :
       !coupled_.empty() && coupled_[0].id == other.id ? coupled_ : std::vector{other})
    call.inputs.push_back({"couple", each});
  return call;
}

}  // namespace fibra::gui
