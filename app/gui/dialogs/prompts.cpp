#include "fibra/gui/dialogs/prompts.hpp"

#include <QChildEvent>
#include <QCoreApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>
#include <QSettings>
#include <QStandardPaths>

namespace fibra::gui {
namespace {

constexpr const char* kFolderSetting = "lastFolder";

QMessageBox* makeBox(QWidget* parent, QMessageBox::Icon icon, const QString& headline,
                     const QString& explanation) {
  auto* box = new QMessageBox(parent);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setWindowTitle("Fibra");
  box->setIcon(icon);
  box->setTextFormat(Qt::PlainText);
  box->setText(headline + "\n\n" + explanation);
  return box;
}

/// Qt's own messages, such as the question before a file is replaced, quote a file's name.
class FileDialog : public QFileDialog {
 public:
  using QFileDialog::QFileDialog;

 protected:
  void childEvent(QChildEvent* event) override {
    if (auto* box = event->polished() ? qobject_cast<QMessageBox*>(event->child()) : nullptr)
      box->setTextFormat(Qt::PlainText);
    QFileDialog::childEvent(event);
  }
};

QString startingFolder() {
  QString last = QSettings().value(kFolderSetting).toString();
  if (QFileInfo(last).isDir()) return last;
  // A program that was started by a click stands in the root or in its own folder.
  const QDir here = QDir::current();
  return here.isRoot() || here == QDir(QCoreApplication::applicationDirPath())
             ? QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation)
             : here.path();
}

QFileDialog* makeFileDialog(QWidget* parent, const QString& title, const QStringList& filters,
                            const std::function<void(const QStringList&)>& then) {
  auto* dialog = new FileDialog(parent, title, startingFolder());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setNameFilters(filters);
  QObject::connect(dialog, &QDialog::accepted, parent, [dialog, then] {
    const QStringList paths = dialog->selectedFiles();
    if (paths.isEmpty()) return;
    QSettings().setValue(kFolderSetting, QFileInfo(paths.first()).path());
    then(paths);
  });
  return dialog;
}

/// Without what any system forbids in a file's name.
QString fileNameFrom(QString name) {
  static const QRegularExpression forbidden(R"([/\\:*?"<>|\x00-\x1f])");
  return name.replace(forbidden, "-");
}

QString extensionIn(const QString& filter) { return filter.section("*.", -1).chopped(1); }

/// When the filter changes, Qt changes only the last part of an extension such as ".lambda.mat".
QString withExtension(QString name, const QString& extension, const QStringList& filters) {
  if (const QString suffix = QFileInfo(name).suffix(); !suffix.isEmpty())
    name.chop(suffix.size() + 1);
  for (const QString& filter : filters) {
    const QString rest = '.' + extensionIn(filter).section('.', 0, 0);
    if (extensionIn(filter).contains('.') && name.endsWith(rest)) name.chop(rest.size());
  }
  return name + '.' + extension;
}

}  // namespace

void inform(QWidget* parent, const QString& headline, const QString& text) {
  QMessageBox* box = makeBox(parent, QMessageBox::NoIcon, headline, text);
  box->setIconPixmap(box->windowIcon().pixmap(48));
  box->open();
}

void showProblem(QWidget* parent, const QString& headline, const QString& reason) {
  makeBox(parent, QMessageBox::Warning, headline, reason)->open();
}

void ask(QWidget* parent, const QString& question, const QString& explanation,
         const std::vector<Answer>& answers) {
  QMessageBox* box = makeBox(parent, QMessageBox::Question, question, explanation);
  for (const Answer& answer : answers) {
    QPushButton* button = box->addButton(
        answer.label, answer.destructive ? QMessageBox::DestructiveRole : QMessageBox::AcceptRole);
    if (box->defaultButton() == nullptr) box->setDefaultButton(button);
    // Queued, so that the box has closed before the next one opens.
    QObject::connect(button, &QPushButton::clicked, parent, answer.action, Qt::QueuedConnection);
  }
  box->addButton(QMessageBox::Cancel);
  box->open();
}

void chooseFilesToOpen(QWidget* parent, const QString& title, const QStringList& filters,
                       bool several, const std::function<void(const QStringList&)>& then) {
  QFileDialog* dialog = makeFileDialog(parent, title, filters, then);
  dialog->setFileMode(several ? QFileDialog::ExistingFiles : QFileDialog::ExistingFile);
  dialog->open();
}

void chooseFolder(QWidget* parent, const QString& title,
                  const std::function<void(const QStringList&)>& then) {
  QFileDialog* dialog = makeFileDialog(parent, title, {}, then);
  dialog->setFileMode(QFileDialog::Directory);
  dialog->open();
}

void chooseFileToSave(QWidget* parent, const QString& title, const QStringList& filters,
                      const QString& name, const std::function<void(const QString&)>& then) {
  QFileDialog* dialog = makeFileDialog(parent, title, filters,
                                       [then](const QStringList& paths) { then(paths.first()); });
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(extensionIn(filters.first()));
  dialog->selectFile(fileNameFrom(name) + '.' + dialog->defaultSuffix());
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, [dialog](const QString& filter) {
    auto* typed = dialog->findChild<QLineEdit*>("fileNameEdit");  // A native dialog has none.
    if (typed != nullptr && !typed->text().isEmpty()) {
      // Unseen by the dialog, which would select a file of that name and come back to it later.
      const QSignalBlocker quiet(typed);
      typed->setText(withExtension(typed->text(), extensionIn(filter), dialog->nameFilters()));
    }
    dialog->setDefaultSuffix(extensionIn(filter));
  });
  dialog->open();
}

}  // namespace fibra::gui
