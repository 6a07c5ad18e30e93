#include "fibra/gui/dialogs/recovery_dialog.hpp"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QListWidget>
#include <QPushButton>
#include <algorithm>

#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr int kRecoveryWidth = 560;
constexpr int kMostRowsInSight = 4;

QStringList linesOf(const AutosaveNote& note) {
  const QString day = note.time.date() == QDate::currentDate()
                          ? "today"
                          : "on " + note.time.toString("d MMMM yyyy");
  return {titleOf(note),
          note.items.isEmpty()
              ? "No items are listed"
              : qt(formatCount(note.items.size(), "item", "items")) + ": " + note.items.join("; "),
          "Autosaved " + day + note.time.toString(" 'at' HH:mm") +
              (note.original.isEmpty()
                   ? QString()
                   : ", from " + QDir::toNativeSeparators(QFileInfo(note.original).path()))};
}

QWidget* makeRow(const QStringList& lines) {
  auto* row = new QWidget;
  QBoxLayout* column = columnIn(row, 2);
  column->setContentsMargins(8, 4, 8, 4);
  column->addWidget(new ElidedLabel(lines[0], "result"));
  column->addWidget(new ElidedLabel(lines[1]));
  column->addWidget(new ElidedLabel(lines[2], "muted"));
  return row;
}

}  // namespace

QString titleOf(const AutosaveNote& note) {
  return note.original.isEmpty() ? "Untitled project" : QFileInfo(note.original).fileName();
}

RecoveryDialog::RecoveryDialog(QWidget* parent, std::vector<Folder> folders, const Choice& recover,
                               const Choice& discard)
    : QDialog(parent), folders_(std::move(folders)), list_(new QListWidget) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle("Recover unsaved work");
  setObjectName("recovery");
  list_->setAccessibleName("Unsaved projects");
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  const int rowHeight = 3 * fontMetrics().lineSpacing() + 24;
  for (const Folder& folder : folders_) {
    const QStringList lines = linesOf(folder->note());
    auto* item = new QListWidgetItem(list_);
    item->setData(Qt::AccessibleTextRole, lines.join(". "));
    item->setSizeHint({0, rowHeight});
    list_->setItemWidget(item, makeRow(lines));
  }
  list_->setCurrentRow(0);
  list_->setFixedSize(kRecoveryWidth, std::min(list_->count(), kMostRowsInSight) * rowHeight + 2);

  auto* buttons = new QDialogButtonBox;
  QPushButton* go = buttons->addButton("&Recover", QDialogButtonBox::AcceptRole);
  const QPushButton* drop = buttons->addButton("&Discard", QDialogButtonBox::ResetRole);
  buttons->addButton("&Later", QDialogButtonBox::RejectRole);
  setRole(go, "primary");

  QBoxLayout* column = columnIn(this, 12);
  column->setContentsMargins(18, 16, 18, 14);
  column->setSizeConstraint(QLayout::SetFixedSize);
  column->addWidget(plainLabel("Fibra ended before this work was saved.", "result"));
  column->addWidget(list_);
  column->addWidget(
      paragraph("Recovering changes none of your files until you save. What you "
                "leave for later stays under File › Recover Unsaved Work.",
                "muted"));
  column->addWidget(buttons);
  go->setDefault(true);

  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(list_, &QListWidget::itemDoubleClicked, this, &QDialog::accept);
  connect(this, &QDialog::finished, parent, [this, recover](int result) {
    const Folder chosen = result == Accepted ? take() : nullptr;
    folders_.clear();
    if (chosen) recover(chosen);
  });
  connect(drop, &QPushButton::clicked, this, [this, discard] {
    discard(take());
    list_->setFocus();
    if (folders_.empty()) reject();
  });
}

RecoveryDialog::Folder RecoveryDialog::take() {
  const int row = std::max(list_->currentRow(), 0);
  Folder folder = folders_.at(row);
  folders_.erase(folders_.begin() + row);
  delete list_->takeItem(row);
  return folder;
}

}  // namespace fibra::gui
