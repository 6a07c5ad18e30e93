#include "fibra/gui/session/autosave.hpp"

#include <algorithm>

#include "fibra/base/trace.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"
#include "fibra/gui/session/latest_task.hpp"

namespace fibra::gui {
namespace {

using std::chrono::milliseconds;

/// Changes within this time share one copy.
constexpr milliseconds kPause(1500);
constexpr milliseconds kRestAfterFailure(10'000);
/// No revision of a document has this number.
constexpr int kNoRevision = -1;

}  // namespace

milliseconds restAfterAutosave(std::uintmax_t bytes, double seconds) {
  constexpr double kShareOfTime = 0.1;
  constexpr double kBytesPerSecond = 5e6;
  constexpr double kMostSeconds = 600;
  const double rest =
      std::max(seconds / kShareOfTime, static_cast<double>(bytes) / kBytesPerSecond);
  return milliseconds(qRound64(1000 * std::min(rest, kMostSeconds)));
}

Autosave::Autosave(Document& document, const Jobs& jobs, QString root)
    : document_(document), jobs_(jobs), root_(std::move(root)) {
  disk_.setMaxThreadCount(1);
  due_.setSingleShot(true);
  connect(&due_, &QTimer::timeout, this, &Autosave::write);
  connect(&document, &Document::changed, this, &Autosave::follow);
  connect(&document, &Document::typed, this, &Autosave::follow);
  connect(&document, &Document::replaced, this, [this] {
    rest_ = {};
    discard();
  });
}

Autosave::~Autosave() {
  stop_.request_stop();
  disk_.waitForDone();
}

void Autosave::follow() {
  if (!document_.modified()) {
    discard();
  } else if (!writing_ && !due_.isActive() && revision_ != document_.snapshot().revision) {
    due_.start(std::max(kPause, milliseconds(rest_.remainingTime())));
  }
}

void Autosave::discard() {
  due_.stop();
  if (!folder_) return;
  std::exchange(stop_, {}).request_stop();
  writing_ = false;
  revision_.reset();
  remove(std::exchange(folder_, {}));
  emit kept({});
}

void Autosave::remove(const Folder& abandoned) {
  disk_.start([abandoned] { abandoned->remove(); });
}

void Autosave::write() {
  // A save will make the copy needless, and a bench's times would suffer from it.
  if (jobs_.anyActive(JobKind::Save) || jobs_.anyActive(JobKind::Bench)) {
    due_.start(kPause);
    return;
  }
  const Document::Snapshot snapshot = document_.snapshot();
  AutosaveNote note{document_.path(), document_.stamp(), {}, QDateTime::currentDateTime()};
  for (const Item& item : snapshot.project.items()) note.items << qt(item.name);
  if (!folder_) folder_ = std::make_shared<AutosaveFolder>(root_);
  revision_ = snapshot.revision;
  writing_ = true;
  disk_.start([this, folder = folder_, snapshot, note, stop = stop_.get_token()] {
    const Stopwatch clock;
    QString problem;
    milliseconds rest;
    try {
      const std::uintmax_t bytes = folder->write(snapshot.project, note, Job{stop});
      rest = restAfterAutosave(bytes, clock.seconds());
    } catch (const std::exception& error) {
      problem = messageOf(error);
      rest = std::max(kRestAfterFailure, restAfterAutosave(0, clock.seconds()));
    }
    const auto deliver = [this, stop, note, problem, rest] {
      if (!stop.stop_requested()) finish(note.time, problem, rest);
    };
    QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
  });
}

void Autosave::finish(const QDateTime& time, const QString& problem, milliseconds rest) {
  writing_ = false;
  rest_.setRemainingTime(rest);
  if (problem.isEmpty()) {
    emit kept(time);
  } else {
    revision_.reset();
    emit failed(problem);
  }
  follow();
}

void Autosave::findAbandoned(const std::function<void(const std::vector<Folder>&)>& then) {
  disk_.start([this, then] {
    QMetaObject::invokeMethod(
        this, [then, found = AutosaveFolder::takeAbandoned(root_)] { then(found); },
        Qt::QueuedConnection);
  });
}

void Autosave::adopt(const Folder& abandoned, Project project) {
  const AutosaveNote note = abandoned->note();
  document_.replace(std::move(project));
  folder_ = abandoned;
  revision_ = document_.snapshot().revision;
  // The user's file is not known to hold any of this.
  document_.markSaved({{}, kNoRevision}, note.original, note.stamp);
  emit kept(note.time);
}

}  // namespace fibra::gui
