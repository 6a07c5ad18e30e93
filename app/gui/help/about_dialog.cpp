#include "fibra/gui/help/about_dialog.hpp"

#include <QApplication>
#include <QClipboard>
#include <QDialogButtonBox>
#include <QDir>
#include <QFontDatabase>
#include <QFormLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScreen>

#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {
namespace {

constexpr int kWidth = 560;
constexpr int kNameWidth = 110;
constexpr int kSpacing = 12;

QBoxLayout* makeHead() {
  auto* icon = new QLabel;
  icon->setPixmap(QIcon(":/icons/fibra.svg").pixmap(56));
  QBoxLayout* words = columnIn(nullptr);
  words->addWidget(plainLabel("Fibra " + QApplication::applicationVersion(), "figure"));
  words->addWidget(plainLabel("See a sparse tensor, and find the patterns that it is made of."));
  QBoxLayout* head = rowIn(nullptr, 14);
  head->addWidget(icon);
  head->addLayout(words, 1);
  return head;
}

}  // namespace

QString noticesBeside(const QString& programFolder) {
#ifdef Q_OS_MACOS
  const QFileInfo file(programFolder + "/../Resources/NOTICES.txt");
#else
  const QFileInfo file(programFolder + "/../share/doc/fibra/NOTICES.txt");
#endif
  return file.canonicalFilePath();
}

AboutDialog::AboutDialog(QWidget* parent, const QString& noticesPath)
    : QDialog(parent), copy_(new QPushButton("&Copy")) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle("About Fibra");
  setObjectName("about");
  auto* table = new QWidget;
  form_ = formIn(table);
  form_->setVerticalSpacing(4);
  form_->setHorizontalSpacing(kSpacing);
  QLabel* credit = paragraph(
      "Fibra uses Qt, © The Qt Company Ltd and others, under the GNU Lesser General Public License "
      "(LGPL), version 3. It also uses VTK, HDF5 and other libraries, each under its own licence.",
      "muted");
  credit->setFixedWidth(kWidth);

  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  buttons->addButton(copy_, QDialogButtonBox::ActionRole);
  copy_->setToolTip("Copies these lines, for a bug report.");
  if (!noticesPath.isEmpty()) {
    connect(buttons->addButton("Third-party &Notices", QDialogButtonBox::ResetRole),
            &QPushButton::clicked, this, [this, noticesPath] { showNotices(noticesPath); });
  }
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(copy_, &QPushButton::clicked, this, [this] {
    QString text;
    for (const auto& [name, value] : facts_) text += name + ": " + value + '\n';
    QApplication::clipboard()->setText(text);
    copy_->setText("&Copied");
  });

  QBoxLayout* column = columnIn(this, 16);
  column->setContentsMargins(22, 20, 22, 16);
  column->setSizeConstraint(QLayout::SetFixedSize);
  column->addLayout(makeHead());
  for (QWidget* part : QWidgetList{table, credit, buttons}) column->addWidget(part);
  buttons->button(QDialogButtonBox::Close)->setDefault(true);
}

void AboutDialog::setFacts(const Facts& facts, bool complete) {
  facts_ = facts;
  while (form_->rowCount() > 0) form_->removeRow(0);
  for (const auto& [name, value] : facts) {
    QLabel* nameLabel = plainLabel(name, "muted");
    nameLabel->setFixedWidth(kNameWidth);
    nameLabel->setAlignment(Qt::AlignTop);
    QLabel* valueLabel = paragraph(value);
    valueLabel->setFixedWidth(kWidth - kNameWidth - kSpacing);
    valueLabel->setFixedHeight(valueLabel->heightForWidth(valueLabel->width()));
    form_->addRow(nameLabel, valueLabel);
  }
  copy_->setEnabled(complete);
}

// Shown here, as a computer need not have a program that opens text.
void AboutDialog::showNotices(const QString& path) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly)) {
    showProblem(this, "The notices cannot be read.",
                QDir::toNativeSeparators(path) + ": " + file.errorString());
    return;
  }
  auto* text = new QPlainTextEdit(QString::fromUtf8(file.readAll()));
  text->setReadOnly(true);
  text->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
  text->setObjectName("notices");
  text->setAccessibleName("Third-party notices");
  text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  auto* dialog = new QDialog(this);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Third-party notices");
  connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QBoxLayout* column = columnIn(dialog, kSpacing);
  column->setContentsMargins(14, 14, 14, 14);
  column->addWidget(text);
  column->addWidget(buttons);
  dialog->resize(QSize(860, 640).boundedTo(screen()->availableSize() - QSize(40, 60)));
  dialog->open();
}

}  // namespace fibra::gui
