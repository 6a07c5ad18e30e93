#pragma once

#include <QObject>
#include <QThreadPool>
#include <stop_token>

#include "fibra/gui/views/task.hpp"

class QDialog;

namespace fibra::gui {

/// What to tell the user about an exception.
QString messageOf(const std::exception& error);

/// Runs tasks off the GUI thread. The newest wins: earlier ones are asked to stop, and whatever
/// they return is dropped.
class LatestTask : public QObject {
  Q_OBJECT

 public:
  LatestTask();
  /// A member of `owner`, which `deleteOnceIdle` will find.
  explicit LatestTask(QObject* owner);
  /// Waits for the tasks that are still running.
  ~LatestTask() override;

  void run(Task task);
  void cancel();
  bool busy() const { return busy_; }
  /// Whether any task runs, even one that was cancelled.
  bool running() const { return pool_.activeThreadCount() > 0; }

 signals:
  /// The newest task's completion has run.
  void completed();
  void failed(const QString& message);

 private:
  std::stop_source stop_;
  bool busy_ = false;
  QThreadPool pool_;
};

/// Cancels the tasks within `owner`, and deletes it once they have ended. So closing a dialog does
/// not hold up the window for a task that cannot stop.
void deleteOnceIdle(QObject* owner);
/// Does so when the dialog closes.
void deleteOnceFinished(QDialog* dialog);

}  // namespace fibra::gui
