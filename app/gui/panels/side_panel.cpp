#include "fibra/gui/panels/side_panel.hpp"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <utility>

#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/views/fit_view.hpp"
#include "fibra/gui/views/plan_view.hpp"
#include "fibra/gui/widgets/widgets.hpp"
#include "fibra/records/cluster_run.hpp"

namespace fibra::gui {
namespace {

/// The last lines of a result's expression, without those that are comments.
QStringList statementsOf(const Item& item) {
  constexpr qsizetype kMostLines = 6;
  constexpr qsizetype kLongestLine = 240;
  if (!item.record.expression) return {};
  QStringList lines;
  for (const QString& line : qt(item.recipe.input).split('\n')) {
    const QString text = line.trimmed();
    if (!text.isEmpty() && !text.startsWith('#'))
      lines << (text.size() > kLongestLine ? text.left(kLongestLine) + "…" : text);
  }
  return lines.size() > kMostLines ? QStringList("…") << lines.last(kMostLines) : lines;
}

QStringList choiceOfSchedule(const Item& item) {
  if (!item.record.cluster || item.record.cluster->reason.empty()) return {};
  return {qt(item.record.cluster->reason)};
}

}  // namespace

/// A heading over facts or paragraphs. It hides while it has neither.
class SidePanel::Block : public QWidget {
 public:
  Block() { columnIn(this, 5); }

  void fill(const QString& heading, const Facts& facts, const QStringList& paragraphs = {},
            const char* role = "muted") {
    clearLayout(layout());
    add(plainLabel(heading, "heading"));
    for (const auto& [name, value] : facts) {
      auto* row = new QWidget;
      QBoxLayout* parts = rowIn(row);
      auto* nameLabel = new ElidedLabel(name, "muted");
      nameLabel->setFixedWidth(std::min(fontMetrics().horizontalAdvance(name) + 2, 140));
      QLabel* valueLabel = paragraph(value);
      valueLabel->setAlignment(Qt::AlignRight | Qt::AlignTop);
      valueLabel->setAccessibleName(name + ": " + value);
      parts->addWidget(nameLabel, 0, Qt::AlignTop);
      parts->addWidget(valueLabel, 1);
      add(row);
    }
    for (const QString& text : paragraphs) add(paragraph(text, role));
    layout()->setAlignment(Qt::AlignTop);
    setVisible(!facts.empty() || !paragraphs.isEmpty());
  }

 private:
  void add(QWidget* widget) {
    layout()->addWidget(widget);
    widget->show();
  }
};

class SidePanel::Convergence : public QWidget {
 public:
  Convergence() {
    setFixedHeight(124);
    setAccessibleName("Fit by iteration");
  }

  void setHistory(FitHistory history) {
    history_ = std::move(history);
    setVisible(history_.fits.size() > 1);
    update();
  }
  void setTheme(const Theme& theme) {
    theme_ = theme;
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    if (!history_.fits.empty()) paint(painter, convergenceDrawing(history_, {size(), theme_}));
  }

 private:
  FitHistory history_;
  Theme theme_;
};

SidePanel::SidePanel(QWidget* sliceControls, const QList<QAction*>& actions, QWidget* selection)
    : slices_(sliceControls),
      buttons_(new QWidget),
      facts_(new Block),
      expression_(new Block),
      warnings_(new Block),
      readout_(new Block),
      convergence_(new Convergence),
      import_(new Block),
      origin_(new Block),
      credit_(new Block) {
  setObjectName("side");
  setMinimumWidth(220);
  auto* content = new QWidget;
  QBoxLayout* column = column_ = columnIn(content, 16);
  column->setContentsMargins(14, 12, 14, 12);
  // The read-out keeps its height, so that what lies below stays still as the pointer moves.
  readout_->setObjectName("readout");
  readout_->setMinimumHeight(6 * (fontMetrics().height() + 5));
  if (selection != nullptr) column->addWidget(selection);
  for (QWidget* part :
       QWidgetList{facts_, expression_, warnings_, convergence_, sliceControls, readout_})
    column->addWidget(part);

  column->addWidget(import_);
  QBoxLayout* buttons = columnIn(buttons_, 6);
  column->addWidget(buttons_);
  for (QAction* action : actions) buttons->addWidget(buttonFor(action));
  column->addWidget(origin_);
  column->addWidget(credit_);
  column->addStretch();
  columnIn(this)->addWidget(scrolling(content, "Facts"));
  showItem(nullptr);
  showReadout({});
}

void SidePanel::showItem(const Item* item) {
  const Item none;
  const Item& shown = item != nullptr ? *item : none;
  const ModelFacts* model = shown.modelFacts();
  const bool fitted = model != nullptr && model->run;
  const QStringList warnings =
      otherWarningsOf(shown.warnings, shown.record.table.value_or(TableRun()));

  // A model has too many facts for its controls and buttons to be in sight in the usual place.
  column_->removeWidget(slices_);
  column_->insertWidget(column_->indexOf(model != nullptr ? facts_ : readout_), slices_);
  column_->removeWidget(buttons_);
  column_->insertWidget(column_->indexOf(model != nullptr ? warnings_ : import_) + 1, buttons_);

  const Report report = item != nullptr ? describe(*item) : Report();
  const std::size_t order = shown.shape.size();
  facts_->fill(model != nullptr   ? "MODEL"
               : shown.isNumber() ? "NUMBER"
               : order == 1       ? "VECTOR"
               : order == 2       ? "MATRIX"
                                  : "TENSOR",
               factsIn(report, Section::Main));
  expression_->fill("EXPRESSION", {}, statementsOf(shown), "");
  warnings_->fill("WARNINGS", {}, warnings, "warning");
  convergence_->setHistory(fitted ? FitHistory::of(shown) : FitHistory());
  // What became of a table's rows comes before the buttons, to be in sight on a small screen.
  const Operation* maker = makerOf(shown);
  const QString heading = "HOW IT WAS " + qt(maker != nullptr ? maker->made : "read").toUpper();
  const Facts origin = factsIn(report, Section::Origin);
  const auto& table = shown.record.table;
  import_->fill(heading, table ? origin : Facts(), table ? droppedRowsOf(*table) : QStringList(),
                "warning");
  origin_->fill(heading, table ? Facts() : origin, choiceOfSchedule(shown));
  credit_->fill(
      "CREDIT", {},
      shown.annotations.credit.empty() ? QStringList() : QStringList(qt(shown.annotations.credit)));
}

void SidePanel::showReadout(const Facts& facts) {
  readout_->fill("UNDER THE POINTER", facts,
                 facts.empty() && !hint_.isEmpty() ? QStringList(hint_) : QStringList());
}

void SidePanel::setHint(const QString& hint) {
  if (std::exchange(hint_, hint) != hint) showReadout({});
}

void SidePanel::setTheme(const Theme& theme) { convergence_->setTheme(theme); }

}  // namespace fibra::gui
