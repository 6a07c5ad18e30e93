#include "fibra/gui/import/import_dialog.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>
#include <QScrollBar>
#include <QTableView>
#include <algorithm>

#include "fibra/gui/import/import_form.hpp"
#include "fibra/gui/import/import_views.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/widgets/table_view.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr int kPauseMilliseconds = 250;
constexpr std::uint64_t kFirstRows = 200'000;
constexpr int kSettingsWidth = 510;
constexpr int kWidestColumn = 220;

}  // namespace

void ImportDialog::ask(QWidget* parent, const ImportRequest& start, const QString& failure,
                       std::function<void(const ImportRequest&)> then) {
  auto* dialog = new ImportDialog(parent, start, failure);
  deleteOnceFinished(dialog);
  connect(dialog, &QDialog::accepted, parent,
          [dialog, then = std::move(then)] { then(dialog->form_->request()); });
  dialog->open();
}

ImportDialog::ImportDialog(QWidget* parent, const ImportRequest& start, QString failure)
    : QDialog(parent),
      failure_(std::move(failure)),
      form_(new ImportForm(start, [this] { edited(); })),
      settings_(static_cast<QScrollArea*>(scrolling(form_, "Settings"))),
      model_(new PreviewModel),
      table_(makeTable(model_, "The first rows")),
      format_(new ElidedLabel({}, "muted")),
      outline_(new OutlinePanel),
      banner_(new QFrame),
      notice_(paragraph({}, "warning")),
      answers_(new QGridLayout) {
  setWindowTitle("Import table");
  setObjectName("import");
  setSizeGripEnabled(true);
  settings_->setFixedWidth(kSettingsWidth);
  settings_->setFocusPolicy(Qt::NoFocus);
  QBoxLayout* halves = rowIn(this, 12);
  halves->setContentsMargins(18, 14, 18, 12);
  halves->addWidget(settings_);
  QBoxLayout* right = columnIn(nullptr, 10);
  halves->addLayout(right, 1);
  right->addWidget(makePreview(), 1);
  right->addWidget(outline_, 1);
  right->addWidget(makeBanner());
  right->addWidget(makeButtons());
  setMinimumSize(880, 460);
  resize(QSize(1200, 680).boundedTo(screen()->availableSize() - QSize(40, 60)));

  pause_.setSingleShot(true);
  pause_.setInterval(kPauseMilliseconds);
  connect(&pause_, &QTimer::timeout, this, &ImportDialog::refresh);
  connect(&work_, &LatestTask::failed, this, &ImportDialog::showProblem);
  connect(this, &QDialog::finished, this, [this] {
    pause_.stop();
    work_.cancel();
  });
  setNotice(failure_, false);
  refresh();
}

QWidget* ImportDialog::makePreview() {
  table_->setObjectName("preview");
  table_->setAlternatingRowColors(false);
  table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  table_->verticalHeader()->hide();
  auto* header = new PreviewHeader;
  table_->setHorizontalHeader(header);
  header->setMinimumSectionSize(64);
  header->setMaximumSectionSize(kWidestColumn);
  header->setResizeContentsPrecision(20);
  header->setSectionsClickable(true);
  connect(header, &QHeaderView::sectionClicked, this, [this](int column) {
    table_->clearSelection();
    form_->toggleMode(column);
  });
  format_->setObjectName("format");
  format_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

  auto* preview = new QWidget;
  QBoxLayout* column = columnIn(preview, 4);
  QBoxLayout* head = rowIn(nullptr, 16);
  column->addLayout(head);
  head->addWidget(plainLabel("THE FIRST ROWS", "heading"));
  head->addWidget(format_, 1);
  column->addWidget(table_);
  return preview;
}

QWidget* ImportDialog::makeBanner() {
  notice_->setObjectName("notice");
  banner_->setObjectName("banner");
  QBoxLayout* column = columnIn(banner_, 8);
  column->setContentsMargins(12, 8, 12, 8);
  column->addWidget(notice_);
  column->addLayout(answers_);
  return banner_;
}

QWidget* ImportDialog::makeButtons() {
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel, this);
  go_ = buttons->addButton("Import", QDialogButtonBox::AcceptRole);
  go_->setDefault(true);
  setRole(go_, "primary");
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  return buttons;
}

void ImportDialog::edited() {
  failure_.clear();
  work_.cancel();
  outline_->markStale();
  try {
    setNotice({}, !form_->request().modes.empty() && !form_->request().files.empty());
    markUses();
    pause_.start();
  } catch (const UsageError& error) {
    pause_.stop();
    showProblem(qt(error.what()));
  }
}

void ImportDialog::refresh() {
  const ImportRequest source = form_->source();
  if (source.files.empty()) {
    previewed_.reset();
    showPreview({});
    outline_->showMessage("Add a table, a workbook, a log or a folder.");
    return;
  }
  outline_->markStale();
  if (previewed_ != source) {
    previewed_.reset();
    attempt([this, source](const Job& job) -> Completion {
      return [this, source, preview = previewImport(source, job)] {
        previewed_ = source;
        showPreview(preview);
        refresh();
        table_->doItemsLayout();
        table_->horizontalScrollBar()->setValue(
            table_->horizontalHeader()->sectionPosition(model_->firstUsedColumn()));
      };
    });
    return;
  }
  try {
    const ImportRequest request = form_->request();
    markUses();
    setNotice(failure_, !request.modes.empty());
    if (request.modes.empty()) {
      outline_->showMessage("Add a mode, or click the heading of a column.");
    } else {
      outline(request, kFirstRows);
    }
  } catch (const UsageError& error) {
    showProblem(qt(error.what()));
  }
}

void ImportDialog::showPreview(const table::Preview& preview) {
  model_->setPreview(preview);
  form_->setTable(preview);
  QStringList notes{qt(preview.format)};
  for (const std::string& note : preview.notes) notes << qt(note);
  format_->setWholeText(notes.join(" · "));
  table_->resizeColumnsToContents();
}

void ImportDialog::markUses() {
  model_->markUses(form_->request());
  const QHeaderView* header = table_->horizontalHeader();
  for (int column = 0; column < header->count(); ++column) {
    if (header->sectionSizeHint(column) > header->sectionSize(column))
      table_->resizeColumnToContents(column);
  }
}

void ImportDialog::outline(const ImportRequest& request, std::optional<std::uint64_t> rowLimit) {
  attempt([this, request, rowLimit](const Job& job) -> Completion {
    try {
      return [this, request, made = outlineImport(request, rowLimit, job)] {
        outline_->showOutline(made);
        if (!made.whole) outline(request, {});
      };
    } catch (const Error&) {
      // Later rows may pass the filters, or show which way round the dates are.
      if (!rowLimit) throw;
      return [this, request] { outline(request, {}); };
    }
  });
}

void ImportDialog::attempt(Task task) {
  work_.run([this, task = std::move(task)](const Job& job) -> Completion {
    try {
      return task(job);
    } catch (const NeedsChoice& choice) {
      return [this, choice] { showQuestion(choice); };
    }
  });
}

void ImportDialog::showQuestion(const NeedsChoice& choice) {
  showProblem(qt(choice.what()));
  outline_->showMessage("The result depends on your answer below.");
  const std::string parameter = choice.parameter();
  const std::vector<Choice> choices = choicesFor(choice, importParameters());
  QWidget* previous = outline_->findChild<QScrollArea*>();
  int place = 0;
  for (const Choice& each : choices) {
    auto* button = new QPushButton(withoutMnemonics(qt(each.label)));
    button->setAutoDefault(false);
    answers_->addWidget(button, place / 2, place % 2);
    ++place;
    button->show();
    setTabOrder(std::exchange(previous, button), button);
    connect(button, &QPushButton::clicked, this, [this, parameter, key = qt(each.key)] {
      form_->answer(parameter, key);
      go_->setFocus();
    });
  }
  if (!choices.empty()) return;
  form_->reveal(parameter);
  QTimer::singleShot(50, this, [this] { settings_->ensureWidgetVisible(form_->focusWidget()); });
}

void ImportDialog::showProblem(const QString& text) {
  if (!previewed_) {
    model_->setPreview({});
    format_->setWholeText({});
  }
  setNotice(text, false);
  outline_->showMessage("There is no result with these settings. The reason is below.");
}

void ImportDialog::setNotice(const QString& text, bool canImport) {
  clearLayout(answers_);
  notice_->setText(text);
  banner_->setVisible(!text.isEmpty());
  go_->setEnabled(canImport);
}

}  // namespace fibra::gui
