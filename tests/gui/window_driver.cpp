#include "window_driver.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QOpenGLWidget>
#include <QPainter>
#include <QPushButton>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTabBar>
#include <QTableView>
#include <QTest>
#include <algorithm>

#include "fibra/cpu/cpu_backend.hpp"
#include "fibra/gui/panels/project_tree.hpp"
#include "fibra/testing/support.hpp"

namespace fibra::testing {
namespace {

/// Whether the image has this colour at a pixel, or passes through it on the way to a neighbour.
/// Two renderers may round a position and smooth an edge differently.
bool hasColourNear(const QImage& image, int x, int y, QRgb colour) {
  constexpr int kTolerance = 40;
  return std::ranges::all_of(std::array{16, 8, 0}, [&](int shift) {
    const auto channel = [shift](QRgb rgb) { return static_cast<int>(rgb >> shift & 0xff); };
    std::array<int, 9> around{};
    for (int k = 0; k < 9; ++k) around[k] = channel(image.pixel(x + k % 3 - 1, y + k / 3 - 1));
    const auto [least, most] = std::ranges::minmax(around);
    return channel(colour) > least - kTolerance && channel(colour) < most + kTolerance;
  });
}

}  // namespace

std::shared_ptr<const Devices> cpuOnly(const std::string& mpiProgram) {
  return std::make_shared<const Devices>(
      makeCpuBackend(), []() -> BackendPtr { throw Error("none in this test"); }, mpiProgram);
}

WindowDriver::WindowDriver(const std::string& mpiProgram) : WindowDriver(cpuOnly(mpiProgram)) {}

WindowDriver::WindowDriver(const std::shared_ptr<const Devices>& devices) : window_(devices) {
  window_.resize(1280, 720);
  window_.show();
  if (!QTest::qWaitForWindowExposed(&window_, kPatienceMilliseconds))
    throw Error("No window came up.");
}

void WindowDriver::waitFor(const QString& what, const std::function<bool()>& condition) {
  if (QTest::qWaitFor(condition, kPatienceMilliseconds)) return;
  qWarning() << "Waited in vain for" << what;
  throw Error("Waited in vain for " + what.toStdString());
}

void WindowDriver::click(const QString& text) const {
  waitFor("the button " + text, [&] {
    const QWidget* modal = QApplication::activeModalWidget();
    for (auto* button : (modal != nullptr ? modal : &window_)->findChildren<QAbstractButton*>()) {
      if (!button->isVisible() || !button->isEnabled() || button->text().remove('&') != text)
        continue;
      // A dialog that lays itself out between press and release loses the click.
      const bool endsDialog = qobject_cast<QDialogButtonBox*>(button->parentWidget()) != nullptr;
      const QSignalSpy clicks(button, &QAbstractButton::clicked);
      QTest::mouseClick(button, Qt::LeftButton);
      return !endsDialog || !clicks.isEmpty();
    }
    return false;
  });
  QCoreApplication::processEvents();
}

void WindowDriver::choose(const QString& text) const {
  waitFor("the menu entry " + text, [&] {
    for (auto* action : window_.findChildren<QAction*>()) {
      const bool named =
          action->text().remove('&').remove("…") == text || action->objectName() == text;
      if (!named || !action->isEnabled() || action->menu() != nullptr) continue;
      action->trigger();
      return true;
    }
    return false;
  });
  QCoreApplication::processEvents();
}

void WindowDriver::openTab(const QString& name) const {
  waitFor("the tab " + name, [&] {
    for (auto* tabs : window_.findChildren<QTabBar*>()) {
      for (int k = 0; k < tabs->count() && tabs->isVisible(); ++k) {
        if (tabs->tabText(k) != name) continue;
        QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(k).center());
        return tabs->currentIndex() == k;
      }
    }
    return false;
  });
  settle();
}

void WindowDriver::clickItem(const QString& name) const {
  auto& tree = find<gui::ProjectTree>();
  const QModelIndex row = tree.model()
                              ->match(tree.model()->index(0, 0), Qt::DisplayRole, name, 1,
                                      Qt::MatchExactly | Qt::MatchRecursive)
                              .value(0);
  if (!row.isValid()) throw Error("There is no item " + name.toStdString());
  tree.scrollTo(row);
  QTest::mouseClick(tree.viewport(), Qt::LeftButton, {}, tree.visualRect(row).center());
}

void WindowDriver::selectItem(const QString& name) const {
  clickItem(name);
  settle();
}

void WindowDriver::waitForPlot(const QString& name) const {
  waitFor("the plot " + name, [&] {
    return plot().accessibleName() == name + " plot" && !plot().figure().probes.empty();
  });
}

void WindowDriver::type(const QString& field, const QString& text) const {
  auto& widget = find<QWidget>(field);
  QTest::keyClick(&widget, Qt::Key_A, Qt::ControlModifier);
  QTest::keyClicks(&widget, text);
}

void WindowDriver::pick(const QString& list, const QString& option) const {
  waitFor(option + " in the list " + list, [&] {
    auto& box = find<QComboBox>(list);
    const int place = box.findText(option, Qt::MatchStartsWith | Qt::MatchCaseSensitive);
    if (place >= 0) box.setCurrentIndex(place);
    return place >= 0;
  });
}

void WindowDriver::waitForText(const QString& name, const QString& text) const {
  QString seen;
  const auto shown = [&] {
    seen = labelsIn(name).join('|');
    return seen.contains(text);
  };
  if (!QTest::qWaitFor(shown, kPatienceMilliseconds / 4))
    throw Error((text + " is not in " + seen).toStdString());
}

QStringList WindowDriver::markupReadIn(const QString& marker) const {
  QStringList texts;
  for (const auto* widget : window_.findChildren<QWidget*>()) {
    texts << widget->toolTip();
    const auto* label = qobject_cast<const QLabel*>(widget);
    if (label != nullptr && label->textFormat() != Qt::PlainText) texts << label->text();
    const auto* view = qobject_cast<const QAbstractItemView*>(widget);
    const QAbstractItemModel* model = view != nullptr ? view->model() : nullptr;
    for (int column = 0; model != nullptr && model->hasIndex(0, column); ++column) {
      texts << model->index(0, column).data(Qt::ToolTipRole).toString()
            << model->headerData(column, Qt::Horizontal, Qt::ToolTipRole).toString();
    }
  }
  return texts.filter(marker);
}

void WindowDriver::pickFile(const std::filesystem::path& path) const {
  // Unless the field has the focus, a file that is selected in the list wins over its text.
  find<QFileDialog>().findChild<QAbstractItemView*>("listView")->clearSelection();
  find<QLineEdit>("fileNameEdit").setText(QString::fromStdU16String(path.u16string()));
  static_cast<QDialog&>(find<QFileDialog>()).accept();
}

QString WindowDriver::message() const { return find<QMessageBox>().text(); }

QStringList WindowDriver::labelsIn(const QString& name) const {
  QStringList texts;
  for (const auto* label : find<QWidget>(name).findChildren<QLabel*>()) {
    if (label->isVisible()) texts << label->text();
  }
  return texts;
}

QStringList WindowDriver::namesAlongTheTabKey() const {
  const QWidget* modal = QApplication::activeModalWidget();
  const QWidget* first = modal != nullptr ? modal : &window_;
  QStringList names;
  for (const QWidget* at = first->nextInFocusChain(); at != first; at = at->nextInFocusChain()) {
    if (!at->isVisible() || (at->focusPolicy() & Qt::TabFocus) == 0 || at->focusProxy() != nullptr)
      continue;
    const auto* button = qobject_cast<const QAbstractButton*>(at);
    names << (button != nullptr && !button->text().isEmpty() ? button->text()
                                                             : at->accessibleName());
  }
  return names;
}

void WindowDriver::open(const std::filesystem::path& path) {
  window_.open({QString::fromStdU16String(path.u16string())});
  settle();
}

void WindowDriver::decompose(int rank) const {
  click("Decompose…");
  pick("method", "Least squares");
  type("rank", QString::number(rank));
  click("Decompose");
  settle();
}

void WindowDriver::startEndlessRun(int rank) const {
  click("Decompose…");
  pick("method", "Least squares");
  type("rank", QString::number(rank));
  click("Advanced");
  type("iters", "1000000000");
  type("tol", "0");
  click("Decompose");
  waitForPlot("Fit");
}

void WindowDriver::settle() const {
  waitFor("the window to be idle", [this] {
    if (!window_.idle()) return false;
    // What ended last may have left calls in the queue, which can start more work.
    QCoreApplication::sendPostedEvents();
    return window_.idle();
  });
}

QImage WindowDriver::pixels() const {
  auto* openGl = plot().findChild<QOpenGLWidget*>();
  return openGl != nullptr ? openGl->grabFramebuffer() : plot().viewport()->grab().toImage();
}

double WindowDriver::agreementWithDescription() const {
  constexpr int kInk = 60;
  const QImage drawn = pixels();
  const QRgb page = window_.palette().base().color().rgb();
  QImage described(drawn.size(), QImage::Format_ARGB32_Premultiplied);
  described.fill(page);
  described.setDevicePixelRatio(window_.devicePixelRatioF());
  QPainter painter(&described);
  gui::paint(painter, plot().figure().drawing);
  painter.end();

  double inked = 0;
  double agreed = 0;
  for (int y = 1; y + 1 < drawn.height(); ++y) {
    for (int x = 1; x + 1 < drawn.width(); ++x) {
      const QRgb wanted = described.pixel(x, y);
      if (std::abs(qGray(wanted) - qGray(page)) < kInk) continue;
      ++inked;
      agreed += hasColourNear(drawn, x, y, wanted) ? 1 : 0;
    }
  }
  return inked < 2000 ? 0 : agreed / inked;
}

const gui::TableModel& WindowDriver::table() const { return find<gui::TableView>().model(); }

void WindowDriver::clickRow(int row) const {
  const QTableView& rows = *find<gui::TableView>().rows();
  QTest::mouseClick(rows.viewport(), Qt::LeftButton, {},
                    rows.visualRect(table().index(row, 0)).center());
}

}  // namespace fibra::testing
