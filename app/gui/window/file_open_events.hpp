#pragma once

#include <QObject>
#include <QStringList>
#include <functional>

namespace fibra::gui {

/// macOS hands over a double-clicked file as an event, and not on the command line.
class FileOpenEvents : public QObject {
 public:
  /// Files that come together are opened together.
  FileOpenEvents(QObject* parent, std::function<void(const QStringList&)> open);

 protected:
  bool eventFilter(QObject* receiver, QEvent* event) override;

 private:
  std::function<void(const QStringList&)> open_;
  QStringList waiting_;
};

}  // namespace fibra::gui
