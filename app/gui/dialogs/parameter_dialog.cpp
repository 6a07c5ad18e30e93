#include "fibra/gui/dialogs/parameter_dialog.hpp"

#include <QDialogButtonBox>
#include <QEvent>
#include <QFormLayout>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr int kFieldsWidth = 430;
constexpr int kFieldLabelWidth = 170;
constexpr int kPatienceMilliseconds = 200;
/// Of the title, the introduction, the verdict and the buttons.
constexpr int kHeightBesideFields = 190;

/// As large as what it holds, unless that would push the dialog's buttons off the screen.
class FittingScrollArea final : public QScrollArea {
 public:
  explicit FittingScrollArea(QWidget* fields) {
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setWidgetResizable(true);
    setWidget(fields);
    fields->setAutoFillBackground(false);
    viewport()->setAutoFillBackground(false);
  }

  QSize sizeHint() const override {
    QSize size = widget()->sizeHint();
    size.setHeight(std::max(size.height(), widget()->heightForWidth(size.width())));
    const int room = screen()->availableGeometry().height() - kHeightBesideFields;
    return size.height() <= room
               ? size
               : QSize(size.width() + verticalScrollBar()->sizeHint().width(), room);
  }
  QSize minimumSizeHint() const override { return sizeHint(); }

 protected:
  bool event(QEvent* event) override {
    if (event->type() == QEvent::LayoutRequest) updateGeometry();
    return QScrollArea::event(event);
  }
};

}  // namespace

void ParameterDialog::ask(QWidget* parent, Setup setup,
                          std::function<void(const Arguments&)> then) {
  auto* dialog = new ParameterDialog(parent, std::move(setup));
  deleteOnceFinished(dialog);
  connect(dialog, &QDialog::accepted, parent,
          [dialog, then = std::move(then)] { then(dialog->arguments()); });
  dialog->open();
}

ParameterDialog::ParameterDialog(QWidget* parent, Setup setup)
    : QDialog(parent),
      setup_(std::move(setup)),
      fields_(kFieldLabelWidth, [this] { check(); }),
      usual_(new QWidget),
      advanced_(new QWidget),
      fold_(foldButton(advanced_)),
      verdict_(paragraph({}, "muted")) {
  setWindowTitle(setup_.title);
  setObjectName("parameters");
  QBoxLayout* column = columnIn(this, 12);
  column->setContentsMargins(18, 16, 18, 14);
  column->setSizeConstraint(QLayout::SetFixedSize);
  QLabel* introduction = paragraph(setup_.introduction);
  const int width = setup_.inputs != nullptr ? setup_.inputs->width() : kFieldsWidth;
  introduction->setFixedWidth(width);
  column->addWidget(introduction);
  auto* form = new QWidget;
  QBoxLayout* fields = columnIn(form, 12);
  column->addWidget(new FittingScrollArea(form));
  if (setup_.inputs != nullptr) {
    fields->addWidget(setup_.inputs);
    connect(setup_.inputs, &DialogInputs::edited, this, &ParameterDialog::adapt);
    verdict_->setMinimumHeight(setup_.verdictLines * fontMetrics().lineSpacing());
  }

  // The Tab key follows the order in which the parts join the dialog.
  for (QWidget* part : QWidgetList{usual_, fold_, advanced_}) fields->addWidget(part);
  column->addWidget(verdict_);
  columnIn(usual_);
  rowIn(advanced_, 18);
  fill();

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
  connect(&slow_, &QTimer::timeout, this, [this] { report(setup_.waiting, true); });
  if (setup_.checkFor) report(setup_.waiting, true);
  check();
  if (setup_.inputs != nullptr && setup_.inputs->focusProxy() != nullptr) {
    setup_.inputs->setFocus(Qt::TabFocusReason);
  } else if (const auto* rows = usual_->findChild<QFormLayout*>(); rows->rowCount() > 0) {
    rows->itemAt(0, QFormLayout::FieldRole)->widget()->setFocus(Qt::TabFocusReason);
  }
}

void ParameterDialog::fill() {
  const auto addForm = [](QWidget* holder) {
    auto* part = new QWidget;
    holder->layout()->addWidget(part);
    holder->layout()->setAlignment(part, Qt::AlignTop);
    return formIn(part);
  };
  for (QWidget* holder : {usual_, advanced_})
    qDeleteAll(holder->findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
  fields_ = ParameterFields(kFieldLabelWidth / setup_.advancedColumns, [this] { check(); });
  std::vector<Parameter> usual;
  std::vector<Parameter> advanced;
  for (const Parameter& parameter : setup_.parameters) {
    if (parameter.type == ParameterType::Choice && parameter.choices.size() < 2) continue;
    (parameter.advanced && setup_.foldAdvanced ? advanced : usual).push_back(parameter);
  }

  QFormLayout* form = addForm(usual_);
  for (const Parameter& parameter : usual) {
    fields_.add(form, parameter, setup_.arguments);
    QLabel* help = paragraph(qt(parameter.help), "muted");
    help->setFixedWidth(kFieldsWidth);
    form->addRow(help);
  }
  const std::size_t perColumn = (advanced.size() - 1) / setup_.advancedColumns + 1;
  for (std::size_t k = 0; k < advanced.size(); ++k) {
    if (k % perColumn == 0) form = addForm(advanced_);
    fields_.add(form, advanced[k], setup_.arguments);
  }
  fold_->setVisible(!advanced.empty());
  usual_->setVisible(!usual.empty());
}

void ParameterDialog::adapt() {
  const auto same = [](const Parameter& a, const Parameter& b) {
    return a.name == b.name && a.defaultValue == b.defaultValue;
  };
  const auto next = setup_.inputs->parameters();
  if (next && !std::ranges::equal(*next, setup_.parameters, same)) {
    setup_.arguments = fields_.changesTo(setup_.arguments);
    setup_.parameters = *next;
    fill();
    // New widgets join the end of the Tab key's way.
    QWidget* last = fold_;
    for (QWidget* editor : fields_.editors()) setTabOrder(std::exchange(last, editor), editor);
  }
  check();
}

/// The dialog grows downwards, which must not push its buttons off the screen.
void ParameterDialog::resizeEvent(QResizeEvent* event) {
  QDialog::resizeEvent(event);
  if (!isVisible()) return;
  const int beyond = geometry().bottom() + 24 - screen()->availableGeometry().bottom();
  if (beyond > 0) move(x(), std::max(y() - beyond, screen()->availableGeometry().top()));
}

Arguments ParameterDialog::arguments() const {
  const bool adapts = setup_.inputs != nullptr && setup_.inputs->parameters();
  Arguments arguments = fields_.appliedTo(adapts ? Arguments() : setup_.arguments);
  if (setup_.inputs != nullptr) arguments.merge(setup_.inputs->arguments());
  return arguments;
}

void ParameterDialog::check() {
  checking_.cancel();
  try {
    const Arguments given = arguments();
    if (!setup_.checkFor) return report({}, true);
    const Check judge = setup_.checkFor(given);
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
}

}  // namespace fibra::gui
