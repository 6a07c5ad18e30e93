#include "fibra/gui/expression/expression_editor.hpp"

#include <QFormLayout>
#include <QPushButton>
#include <QShortcut>
#include <QToolButton>
#include <utility>

#include "fibra/gui/expression/examples_menu.hpp"
#include "fibra/gui/expression/expression_edit.hpp"
#include "fibra/gui/expression/outcome_pane.hpp"
#include "fibra/gui/expression/statements.hpp"
#include "fibra/gui/expression/suggestion_list.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/operations/products/expression_operation.hpp"

namespace fibra::gui {
namespace {

constexpr int kPauseMilliseconds = 250;
constexpr int kPatienceMilliseconds = 300;
constexpr int kLabelWidth = 150;
constexpr qsizetype kLongestVerdict = 500;

bool hasStatement(const std::string& text) {
  return std::ranges::any_of(statementsIn(text),
                             [](const Statement& each) { return !each.tokens.empty(); });
}

}  // namespace

ExpressionEditor::ExpressionEditor(Document& document, Jobs& jobs, Runner& runner)
    : document_(document),
      evaluator_(document, jobs, runner),
      fields_(kLabelWidth, {}),
      edit_(new ExpressionEdit(document.project())),
      items_(new SuggestionList("operands", "Items to insert")),
      examples_(new ExamplesMenu(this,
                                 [this](const QString& text) {
                                   edit_->replaceText(text);
                                   edit_->setFocus();
                                   check();
                                 })),
      run_(new QPushButton),
      advanced_(new QWidget),
      fold_(foldButton(advanced_)),
      verdict_(paragraph({}, "muted")),
      outcome_(new OutcomePane) {
  setObjectName("editor");
  addWidget(makeWritingSide());
  addWidget(outcome_);
  setHandleWidth(1);
  setChildrenCollapsible(false);
  setSizes({450, 590});
  setFocusProxy(edit_);
  connectParts();
  connect(&jobs, &Jobs::listChanged, this, &ExpressionEditor::updateRunButton);
  startAfresh();
}

QWidget* ExpressionEditor::makeWritingSide() {
  auto* examples = new QPushButton("Examples");
  examples->setMenu(examples_);
  run_->setMinimumWidth(88);
  setRole(run_, "primary");
  auto* bar = new QWidget;
  QBoxLayout* row = rowIn(bar);
  for (QWidget* part : QWidgetList{run_, examples}) row->addWidget(part);
  row->addStretch();
  row->addWidget(fold_);

  formIn(advanced_)->setVerticalSpacing(4);
  verdict_->setObjectName("verdict");
  verdict_->setAlignment(Qt::AlignTop);
  verdict_->setMinimumHeight(3 * fontMetrics().lineSpacing());
  edit_->setMinimumHeight(60);
  items_->setMinimumHeight(26);
  for (QWidget* part : QWidgetList{edit_, items_})
    part->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);

  auto* side = new QWidget;
  QBoxLayout* column = columnIn(side, 6);
  column->setContentsMargins(14, 8, 14, 10);
  column->addWidget(bar);
  column->addWidget(advanced_);
  column->addWidget(edit_, 2);
  column->addWidget(verdict_);
  column->addWidget(plainLabel("ITEMS: DOUBLE-CLICK TO INSERT", "heading"));
  column->addWidget(items_, 1);
  return side;
}

void ExpressionEditor::connectParts() {
  for (QTimer* timer : {&pause_, &slow_}) timer->setSingleShot(true);
  connect(&pause_, &QTimer::timeout, this, &ExpressionEditor::check);
  connect(&slow_, &QTimer::timeout, this, [this] {
    say("Planning…", "muted");
    outcome_->showReason("Planning…");
  });
  connect(edit_, &QPlainTextEdit::textChanged, this, [this] {
    // A change of its colours counts as one of the text.
    if (std::exchange(text_, edit_->toPlainText()) == edit_->toPlainText()) return;
    document_.setExpressionText(text_);
    edit_->markProblem({});
    editedSinceRun_ = true;
    checkSoon();
  });
  connect(items_, &QListView::activated, this, [this](const QModelIndex& index) {
    edit_->insert(items_->at(index));
    edit_->setFocus();
  });
  connect(edit_, &ExpressionEdit::runWanted, this, &ExpressionEditor::run);
  auto* keys = new QShortcut(this);
  keys->setKeys({QKeySequence("Ctrl+Return"), QKeySequence("Ctrl+Enter")});
  connect(keys, &QShortcut::activated, this, &ExpressionEditor::run);
  connect(run_, &QPushButton::clicked, this,
          [this] { evaluator_.running() ? evaluator_.stop() : run(); });

  connect(&evaluator_, &Evaluator::planned, this, &ExpressionEditor::showVerdict);
  connect(&evaluator_, &Evaluator::runEnded, this, &ExpressionEditor::showResult);
  connect(&evaluator_, &Evaluator::runBrokeOff, this, &ExpressionEditor::checkSoon);
  connect(&document_, &Document::changed, this, &ExpressionEditor::followItems);
  connect(&document_, &Document::replaced, this, &ExpressionEditor::startAfresh);
}

void ExpressionEditor::startAfresh() {
  data_ = kNoItem;
  outcome_->showResult(nullptr);
  outcome_->showReason({});
  say({}, "muted");
  edit_->setPlainText(document_.expressionText());
  edit_->moveCursor(QTextCursor::End);
  preferred_ = preferredArguments();
  setArguments(preferred_);
  names_.clear();
  followItems();
}

void ExpressionEditor::followItems() {
  const Project& project = document_.project();
  decltype(names_) names;
  for (const Item& item : project.items()) names.emplace_back(item.id, item.name);
  if (std::exchange(names_, names) == names) return;
  items_->setSuggestions(suggestionsFor(project.items()));
  outcome_->showResult(project.find(outcome_->result()));
  if (isVisible()) setData(data_);
  checkSoon();
}

void ExpressionEditor::setData(ItemId id) {
  data_ = id;
  examples_->fillFor(id, document_.project());
}

void ExpressionEditor::setArguments(const Arguments& arguments) {
  auto* form = static_cast<QFormLayout*>(advanced_->layout());
  while (form->rowCount() > 0) form->removeRow(0);
  fields_ = ParameterFields(kLabelWidth, [this] {
    editedSinceRun_ = true;
    checkSoon();
  });
  for (const Parameter& parameter : operationFor("eval").parameters(arguments)) {
    if (!parameter.onlyPrints) fields_.add(form, parameter, arguments);
  }
  // New widgets join the end of the Tab key's way.
  QWidget* last = fold_;
  for (QWidget* editor : fields_.editors()) setTabOrder(std::exchange(last, editor), editor);
  // An option that is not the usual one must not act unseen.
  fold_->setChecked(fields_.changesTo({}) != preferred_);
  editedSinceRun_ = true;
  checkSoon();
}

void ExpressionEditor::followPreferences() {
  const Arguments before = std::exchange(preferred_, preferredArguments());
  for (const Parameter& parameter : preferenceParameters()) {
    const auto textIn = [&](const Arguments& arguments) {
      const auto found = arguments.find(parameter.name);
      const auto value = found != arguments.end() ? found->second : parameter.defaultValue;
      return value ? qt(valueText(parameter, *value)) : QString();
    };
    if (textIn(before) != textIn(preferred_)) fields_.set(parameter.name, textIn(preferred_));
  }
}

void ExpressionEditor::setRequest(const ExpressionRequest& request) {
  edit_->replaceText(qt(request.text));
  setArguments(request.arguments);
}

ExpressionRequest ExpressionEditor::request() const {
  return {text_.toStdString(), fields_.appliedTo({})};
}

void ExpressionEditor::setTheme(const Theme& theme) {
  edit_->setTheme(theme);
  outcome_->setTheme(theme);
}

bool ExpressionEditor::busy() const { return state_ == State::Unchecked || outcome_->busy(); }

void ExpressionEditor::showEvent(QShowEvent* event) {
  QSplitter::showEvent(event);
  if (state_ == State::Unchecked) check();
}

void ExpressionEditor::checkSoon() {
  state_ = State::Unchecked;
  runOnceChecked_ = false;
  evaluator_.cancelPlan();
  slow_.stop();
  pause_.start(kPauseMilliseconds);
}

void ExpressionEditor::check() {
  pause_.stop();
  if (!isVisible()) return;
  if (!hasStatement(text_.toStdString())) {
    showVerdict({});
    return;
  }
  try {
    evaluator_.plan(request());
    slow_.start(kPatienceMilliseconds);
  } catch (const UsageError& error) {
    showVerdict({qt(error.what())});
  }
}

void ExpressionEditor::showVerdict(const ExpressionVerdict& verdict) {
  slow_.stop();
  state_ = verdict.plan && verdict.problem.isEmpty() ? State::Possible : State::Impossible;
  edit_->markProblem(verdict.place);
  if (verdict.plan) {
    outcome_->showPlan(verdict.plan);
  } else {
    outcome_->showReason(verdict.problem.isEmpty() ? "The plan appears here as you type."
                                                   : "There is no plan until that is mended.");
  }
  if (!verdict.problem.isEmpty()) {
    say(verdict.problem, "warning");
  } else if (!verdict.warnings.isEmpty()) {
    say(verdict.warnings.join('\n'), "warning");
  } else if (verdict.plan) {
    const auto& shape = verdict.plan->steps.back().shape;
    const QString kind = shape.size() == 1 ? "a vector of length " : "";
    say("Ready to run. Result: " + kind + shapeText(shape) + '.', "muted");
  } else {
    say("Type an expression, or start from one of the examples.", "muted");
  }
  updateRunButton();
  if (std::exchange(runOnceChecked_, false)) run();
}

void ExpressionEditor::run() {
  if (evaluator_.running() || state_ == State::Impossible) return;
  if (state_ == State::Unchecked) {
    runOnceChecked_ = true;
    if (pause_.isActive()) check();
    return;
  }
  editedSinceRun_ = false;
  say("Running…", "muted");
  evaluator_.run(request());
  updateRunButton();
}

void ExpressionEditor::showResult(ItemId id) {
  const Item& result = *document_.project().find(id);
  outcome_->showResult(&result);
  if (editedSinceRun_) return;
  // The plan that ran stays in sight, though the project has changed by its result.
  pause_.stop();
  state_ = State::Possible;
  outcome_->showPlan(result.record.expression);
  const QString summary = qt(result.name) + (result.isNumber() ? " = " : ": ") + summaryOf(result);
  say((QStringList(summary) << listOf(result.warnings)).join('\n'),
      result.warnings.empty() ? "result" : "warning");
}

void ExpressionEditor::say(const QString& text, const char* role) {
  verdict_->setText(text.size() > kLongestVerdict ? text.left(kLongestVerdict) + "…" : text);
  setRole(verdict_, role);
  edit_->setAccessibleDescription(verdict_->text());
}

void ExpressionEditor::updateRunButton() {
  const bool running = evaluator_.running();
  run_->setText(running ? "Stop" : "Run");
  run_->setEnabled(running || state_ != State::Impossible);
  run_->setToolTip(toolTipOf(running ? "Stop the run"
                             : run_->isEnabled()
                                 ? QKeySequence("Ctrl+Return").toString(QKeySequence::NativeText)
                                 : verdict_->text()));
}

}  // namespace fibra::gui
