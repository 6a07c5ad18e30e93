#include "fibra/gui/window/file_open_events.hpp"

#include <QCoreApplication>
#include <QFileOpenEvent>
#include <utility>

namespace fibra::gui {

FileOpenEvents::FileOpenEvents(QObject* parent, std::function<void(const QStringList&)> open)
    : QObject(parent), open_(std::move(open)) {
  QCoreApplication::instance()->installEventFilter(this);
}

bool FileOpenEvents::eventFilter(QObject* /*receiver*/, QEvent* event) {
  if (event->type() != QEvent::FileOpen) return false;
  const QString path = static_cast<QFileOpenEvent*>(event)->file();
  if (path.isEmpty()) return false;
  if (waiting_.isEmpty()) {
    QMetaObject::invokeMethod(
        this, [this] { open_(std::exchange(waiting_, {})); }, Qt::QueuedConnection);
  }
  waiting_ << path;
  return true;
}

}  // namespace fibra::gui
