#pragma once

#include <QList>
#include <QObject>
#include <functional>
#include <vector>

class QSplitter;

namespace fibra::gui {

/// Remembers where the window is and how its panels are divided. What does not fit the screen, or
/// cannot be read, gives way to the usual layout.
class WindowLayout : public QObject {
 public:
  /// Puts the window where it was.
  explicit WindowLayout(QWidget* window);

  /// Divides the splitter as the user last did while `counts` held.
  void manage(QSplitter* splitter, const QString& name, const QList<int>& usual,
              const std::function<bool()>& counts = {});
  void storeGeometry() const;
  void reset();

 private:
  /// For a window with its frame.
  QSize room() const;

  QWidget* window_;
  std::vector<std::pair<QSplitter*, QList<int>>> usualSizes_;
};

}  // namespace fibra::gui
