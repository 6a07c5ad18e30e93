#include "fibra/gui/session/jobs.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "fibra/base/error_text.hpp"
#include "fibra/base/parallel.hpp"
#include "fibra/base/profiler.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/session/preferences.hpp"

namespace fibra::gui {
namespace {

/// With software OpenGL, each repaint takes processor time from the jobs.
constexpr int kPollMilliseconds = 330;

JobOutcome outcomeOf(const Jobs::Work& work, const Job& job) {
  try {
    return work(job);
  } catch (const Stopped&) {
    return {{}, {}, JobState::Stopped};
  } catch (const std::exception& error) {
    return {messageOf(error), {}, JobState::Failed};
  }
}

Jobs::Work profiled(Jobs::Work work, const QString& title, std::shared_ptr<const Devices> devices) {
  return [work = std::move(work), title, devices = std::move(devices)](const Job& job) {
    Profiler profiler(job);
    JobOutcome outcome = work(profiler.job());
    ProfiledRun run{title, profiler.profile(), [events = profiler.timeline()] { return events; }};
    if (devices) devices->addCeilings(run.profile);
    outcome.run = std::make_shared<const ProfiledRun>(std::move(run));
    return outcome;
  };
}

Jobs::Work withinPreferredThreads(Jobs::Work work) {
  return [work = std::move(work), threads = threadsOf(preferredArguments())](const Job& job) {
    JobOutcome outcome;
    withThreads(threads, [&] { outcome = work(job); });
    return outcome;
  };
}

QString progressText(const Progress& progress, double elapsed) {
  std::optional<double> left = progress.secondsLeft;
  if (!left && elapsed > 0.5 && progress.fraction.value_or(0) > 0.02) {
    left = elapsed * (1 - *progress.fraction) / *progress.fraction;
  }
  QString activity = progress.activity.empty() ? "Running" : qt(progress.activity);
  if (!left) return activity;
  return QString("%1 · about %2 left")
      .arg(activity, qt(formatDuration(std::max(std::ceil(*left), 1.0))));
}

}  // namespace

struct Jobs::Worker {
  Stopwatch clock;
  Shared<Progress> progress;
  std::jthread thread;
};

Jobs::Jobs(std::shared_ptr<const Devices> devices) : devices_(std::move(devices)) {
  timer_.setInterval(kPollMilliseconds);
  connect(&timer_, &QTimer::timeout, this, &Jobs::poll);
}

Jobs::~Jobs() { finishAll(); }

void Jobs::finishAll() {
  for (const auto& [id, worker] : workers_) worker->thread.request_stop();
  workers_.clear();
}

JobId Jobs::start(JobStatus status, Work work) {
  const JobId id = status.id = ++lastId_;
  status.detail = "Running";
  if (!status.setsThreads) work = withinPreferredThreads(std::move(work));
  if (status.kind == JobKind::Save || status.kind == JobKind::Export)
    work = profiled(std::move(work), status.title, devices_);
  statuses_[id] = std::move(status);
  Worker* worker = (workers_[id] = std::make_unique<Worker>()).get();
  const auto deliver = [this, id](JobOutcome outcome) {
    QMetaObject::invokeMethod(
        this, [this, id, outcome = std::move(outcome)] { finish(id, outcome); },
        Qt::QueuedConnection);
  };
  const auto failure = failureOf([&] {
    worker->thread = std::jthread([deliver, worker, work = std::move(work)](std::stop_token stop) {
      const Job job{std::move(stop), [worker](const Progress& now) { worker->progress.set(now); }};
      deliver(outcomeOf(work, job));
    });
  });
  if (failure) deliver({qt(*failure), {}, JobState::Failed});
  timer_.start();
  emit listChanged();
  return id;
}

void Jobs::stop(JobId id) {
  if (!workers_.contains(id) || !statuses_.contains(id)) return;
  workers_[id]->thread.request_stop();
  statuses_[id].state = JobState::Stopping;
  statuses_[id].detail = "Stopping…";
  emit progressed();
}

void Jobs::abandonAll() {
  for (const auto& [id, worker] : workers_) worker->thread.request_stop();
  statuses_.clear();
  emit listChanged();
}

bool Jobs::anyActive(std::optional<JobKind> kind) const {
  return std::ranges::any_of(statuses_, [kind](const auto& entry) {
    return (!kind || entry.second.kind == kind) && entry.second.active();
  });
}

void Jobs::poll() {
  for (auto& [id, status] : statuses_) {
    if (status.state != JobState::Running) continue;
    const Worker& worker = *workers_.at(id);
    const Progress progress = worker.progress.get();
    status.fraction = progress.fraction;
    status.detail = progressText(progress, worker.clock.seconds());
  }
  emit progressed();
}

void Jobs::finish(JobId id, const JobOutcome& outcome) {
  const QString duration = qt(formatDuration(workers_.at(id)->clock.seconds()));
  workers_.erase(id);
  if (workers_.empty()) timer_.stop();
  if (!statuses_.contains(id)) return;

  JobStatus& status = statuses_[id];
  status.state = outcome.state;
  status.run = outcome.run;
  status.explained = outcome.state == JobState::Failed && outcome.apply;
  status.detail = outcome.state == JobState::Failed    ? QString("Failed")
                  : outcome.state == JobState::Stopped ? "Stopped after " + duration
                                                       : "Finished in " + duration;
  if (!outcome.summary.isEmpty()) status.detail += ": " + outcome.summary;
  // Applying the result may abandon all jobs, this one included.
  JobStatus last = status;
  if (const auto failure = outcome.apply ? failureOf(outcome.apply) : std::nullopt) {
    last.state = JobState::Failed;
    last.detail = "Failed: " + qt(*failure);
    if (statuses_.contains(id)) statuses_[id] = last;
  }
  emit listChanged();
  emit ended(last);
}

}  // namespace fibra::gui
