#include "fibra/gui/models/latest_task.hpp"

#include "fibra/base/error_text.hpp"

namespace fibra::gui {

QString messageOf(const std::exception& error) { return QString::fromStdString(errorText(error)); }

// A task that cannot stop, such as a read from the disk, must not hold up the next one.
LatestTask::LatestTask() { pool_.setMaxThreadCount(4); }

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
    const auto deliver = [this, stop, completion, problem] {
      if (stop.stop_requested()) return;
      busy_ = false;
      if (completion) {
        completion();
        emit completed();
      } else {
        emit failed(problem);
      }
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
  });
}

}  // namespace fibra::gui
