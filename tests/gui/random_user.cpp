#include "random_user.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDrag>
#include <QFileDialog>
#include <QLineEdit>
#include <QLoggingCategory>
#include <QMenuBar>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSlider>
#include <QTabBar>
#include <QTest>

namespace fibra::testing {
namespace {

Q_LOGGING_CATEGORY(actions, "fibra.random", QtWarningMsg)

/// Small numbers, so that no job is long.
const QStringList kTexts{"",      "0",   "1",     "2",     "3",    "-1", "0.5",
                         "2,2,2", "1-3", "2,1,3", "1e999", "<b>a", "who"};
const QStringList kExpressions{"c[i,k] = square[i,j] * square[j,k]", "s[i] = log1p(cube[i,j,k])",
                               "t = square[i,i] / 0", "d[i,j] = dense[i,j] - dense[j,i]",
                               "x[i] = (cube["};
const QList<Qt::Key> kKeys{Qt::Key_Left,  Qt::Key_Right,  Qt::Key_Up,    Qt::Key_Down,
                           Qt::Key_End,   Qt::Key_Home,   Qt::Key_Plus,  Qt::Key_Minus,
                           Qt::Key_Space, Qt::Key_Return, Qt::Key_Escape};

template <class... Kinds>
bool isAnyOf(const QWidget* widget) {
  return (... || (dynamic_cast<const Kinds*>(widget) != nullptr));
}

void addEnabledEntries(const QWidget& menu, QList<QAction*>& entries) {
  for (QAction* entry : menu.actions()) {
    const QString text = entry->text().remove('&');
    if (!entry->isEnabled() || entry->isSeparator() || text == "Quit" || text == "Help") continue;
    if (entry->menu() != nullptr) {
      addEnabledEntries(*entry->menu(), entries);
    } else if (!text.contains("Sample")) {
      entries << entry;
    }
  }
}

}  // namespace

RandomUser::RandomUser(WindowDriver& driver, QString folder, unsigned seed)
    : driver_(driver), folder_(std::move(folder)), random_(seed) {
  // A button's menu, a dragged row or a file dialog's question waits in an event loop of its own.
  popupCloser_.callOnTimeout([] {
    QDrag::cancel();
    if (QWidget* popup = QApplication::activePopupWidget()) popup->close();
    auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
    if (box != nullptr && isAnyOf<QFileDialog>(box->parentWidget())) box->reject();
  });
  popupCloser_.start(20);
}

void RandomUser::act() {
  if (QWidget* dialog = QApplication::activeModalWidget()) {
    answer(*dialog);
  } else if (driver_.items().size() < 2 && chance(0.5)) {
    driver_.window().open({folder_ + anyOf(QStringList{"/cube.tns", "/square.tns", "/dense.tns"})});
  } else if (chance(0.3)) {
    chooseFromMenu();
  } else {
    workControl(driver_.window());
  }
  QTest::qWait(chance(0.2) ? 15 : 0);
}

QPoint RandomUser::pointIn(const QWidget& widget) {
  return {random_.bounded(widget.width() + 1), random_.bounded(widget.height() + 1)};
}

void RandomUser::answer(QWidget& dialog) {
  qCDebug(actions) << "in" << dialog.windowTitle();
  if (auto* files = qobject_cast<QFileDialog*>(&dialog)) {
    if (files->fileMode() == QFileDialog::Directory) return files->reject();
    const QString name = files->acceptMode() == QFileDialog::AcceptSave
                             ? QString("%1.%2").arg(random_.generate()).arg(files->defaultSuffix())
                             : anyOf(QDir(folder_).entryList(QDir::Files));
    driver_.pickFile((folder_ + '/' + name).toStdU16String());
  } else if (const auto* box = qobject_cast<QMessageBox*>(&dialog)) {
    qCDebug(actions) << box->text();
    anyOf(box->buttons())->click();
  } else if (chance(0.55)) {
    workControl(dialog);
  } else {
    QTest::keyClick(&dialog, chance(0.85) ? Qt::Key_Return : Qt::Key_Escape);
  }
}

void RandomUser::chooseFromMenu() {
  QList<QAction*> entries;
  addEnabledEntries(*driver_.window().menuBar(), entries);
  QAction* entry = anyOf(entries);
  qCDebug(actions) << "menu" << entry->text();
  entry->trigger();
}

void RandomUser::workControl(QWidget& scope) {
  QWidgetList controls = scope.findChildren<QWidget*>();
  controls.removeIf([&](const QWidget* widget) {
    const auto* button = qobject_cast<const QAbstractButton*>(widget);
    return !widget->isVisible() || !widget->isEnabled() || widget->window() != &scope ||
           (button != nullptr && button->text().contains("sample")) ||
           !isAnyOf<QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QSlider, QTabBar,
                    QAbstractItemView, gui::PlotArea>(widget);
  });
  // The plots, the lists and the tabs hold far more than a button does.
  for (QWidget* widget : QWidgetList(controls)) {
    if (isAnyOf<QTabBar, QAbstractItemView, gui::PlotArea>(widget))
      controls << QWidgetList(4, widget);
  }
  QWidget* control = anyOf(controls);
  qCDebug(actions) << control << control->accessibleName() << control->property("text");
  if (auto* box = qobject_cast<QComboBox*>(control)) {
    if (box->count() > 0) box->setCurrentIndex(random_.bounded(box->count()));
  } else if (auto* tabs = qobject_cast<QTabBar*>(control)) {
    if (tabs->count() > 0)
      QTest::mouseClick(tabs, Qt::LeftButton, {},
                        tabs->tabRect(random_.bounded(tabs->count())).center());
  } else if (isAnyOf<QLineEdit, QPlainTextEdit>(control)) {
    QTest::keyClick(control, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(control, Qt::Key_Delete);
    QTest::keyClicks(control, anyOf(isAnyOf<QLineEdit>(control) ? kTexts : kExpressions));
  } else if (auto* button = qobject_cast<QAbstractButton*>(control)) {
    button->click();
  } else if (chance(0.4)) {
    QTest::keyClick(control, anyOf(kKeys));
  } else {
    const auto* area = qobject_cast<QAbstractScrollArea*>(control);
    point(area != nullptr ? *area->viewport() : *control);
  }
}

void RandomUser::point(QWidget& widget) {
  QWindow* window = widget.window()->windowHandle();
  const QPoint from = widget.mapTo(widget.window(), pointIn(widget));
  const QPoint to = chance(0.3) ? widget.mapTo(widget.window(), pointIn(widget)) : from;
  if (chance(0.15)) return QTest::mouseDClick(window, Qt::LeftButton, {}, from);
  if (chance(0.2)) return QTest::wheelEvent(window, from, {0, chance(0.5) ? 360 : -360});
  QTest::mousePress(window, Qt::LeftButton, chance(0.2) ? Qt::ShiftModifier : Qt::NoModifier, from);
  QTest::mouseMove(window, to);
  QTest::mouseRelease(window, Qt::LeftButton, {}, to);
}

}  // namespace fibra::testing
