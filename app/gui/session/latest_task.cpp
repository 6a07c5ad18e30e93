#include "fibra/gui/session/latest_task.hpp"

#include <QDialog>
#include <QTimer>

#include "fibra/base/error_text.hpp"

namespace fibra::gui {

QString messageOf(const std::exception& error) { return QString::fromStdString(errorText(error)); }

LatestTask::LatestTask() : LatestTask(nullptr) {}

// A task that cannot stop, such as a read from the disk, must not hold up the next one.
LatestTask::LatestTask(QObject* owner) : QObject(owner) { pool_.setMaxThreadCount(4); }

LatestTask::~LatestTask() {
  cancel();
  pool_.waitForDone();
}

void LatestTask::cancel() {
  stop_.request_stop();
  pool_.clear();
  busy_ = false;
}

void LatestTask::run(Task task) {
  cancel();
  stop_ = {};
  busy_ = true;
  pool_.start([this, task = std::move(task), stop = stop_.get_token()] {
    Completion completion;
    QString problem;
    try {
      completion = task(Job{stop});
    } catch (const std::exception& error) {
      problem = messageOf(error);
    }
    auto deliver = [this, stop, completion = std::move(completion), problem] {
      if (stop.stop_requested()) return;
      busy_ = false;
      if (!completion) {
        emit failed(problem);
      } else if (const auto failure = failureOf(completion)) {
        emit failed(QString::fromStdString(*failure));
      } else {
        emit completed();
      }
    };
    QMetaObject::invokeMethod(this, std::move(deliver), Qt::QueuedConnection);
  });
}

void deleteOnceIdle(QObject* owner) {
  constexpr int kPollMilliseconds = 50;
  bool running = false;
  for (LatestTask* tasks : owner->findChildren<LatestTask*>()) {
    tasks->cancel();
    running |= tasks->running();
  }
  if (running) {
    QTimer::singleShot(kPollMilliseconds, owner, [owner] { deleteOnceIdle(owner); });
  } else {
    owner->deleteLater();
  }
}

void deleteOnceFinished(QDialog* dialog) {
  QObject::connect(dialog, &QDialog::finished, dialog, [dialog] { deleteOnceIdle(dialog); });
}

}  // namespace fibra::gui
