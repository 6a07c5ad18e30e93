#include "fibra/gui/window/window_layout.hpp"

#include <QScreen>
#include <QSettings>
#include <QSplitter>

namespace fibra::gui {
namespace {

constexpr QSize kUsualSize(1440, 880);
/// Room for what the window manager adds.
constexpr QSize kWindowFrame(8, 36);
constexpr const char* kGeometry = "layout/geometry";

QList<int> storedSizes(const QString& key, const QList<int>& usual, int room) {
  QList<int> sizes;
  for (const QString& text : QSettings().value(key).toStringList()) {
    sizes << text.toInt();
    if (sizes.last() <= 0 || sizes.last() > room) return usual;
    room -= sizes.last();
  }
  return sizes.size() == usual.size() ? sizes : usual;
}

}  // namespace

WindowLayout::WindowLayout(QWidget* window) : window_(window) {
  // Qt brings a window back within the screens that there are now.
  if (!window->restoreGeometry(QSettings().value(kGeometry).toByteArray()))
    window->resize(kUsualSize.boundedTo(room()));
}

QSize WindowLayout::room() const { return window_->screen()->availableSize() - kWindowFrame; }

void WindowLayout::manage(QSplitter* splitter, const QString& name, const QList<int>& usual,
                          const std::function<bool()>& counts) {
  const QString key = "layout/" + name;
  const QSize screen = window_->screen()->availableVirtualSize();
  const int extent = splitter->orientation() == Qt::Horizontal ? screen.width() : screen.height();
  usualSizes_.emplace_back(splitter, usual);
  splitter->setSizes(storedSizes(key, usual, extent));
  connect(splitter, &QSplitter::splitterMoved, this, [splitter, key, usual, extent, counts] {
    if (counts && !counts()) return;
    // A hidden panel keeps the size that it had, at the cost of the largest.
    QList<int> sizes = splitter->sizes();
    const QList<int> before = storedSizes(key, usual, extent);
    for (qsizetype k = 0; k < sizes.size(); ++k) {
      if (sizes[k] > 0) continue;
      *std::max_element(sizes.begin(), sizes.end()) -= before[k];
      sizes[k] = before[k];
    }
    QStringList texts;
    for (const int size : sizes) texts << QString::number(size);
    QSettings().setValue(key, texts);
  });
}

void WindowLayout::storeGeometry() const {
  QSettings().setValue(kGeometry, window_->saveGeometry());
}

void WindowLayout::reset() {
  QSettings().remove("layout");
  window_->showNormal();
  QRect place({}, kUsualSize.boundedTo(room()));
  place.moveCenter(window_->screen()->availableGeometry().center());
  window_->setGeometry(place);
  for (const auto& [splitter, usual] : usualSizes_) splitter->setSizes(usual);
}

}  // namespace fibra::gui
