#pragma once

#include <QObject>
#include <QTimer>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "fibra/gui/profile/run.hpp"
#include "fibra/gui/views/fit_view.hpp"
#include "fibra/gui/views/task.hpp"
#include "fibra/operations/devices/devices.hpp"
#include "fibra/project/item.hpp"

namespace fibra::gui {

using JobId = int;

enum class JobKind { Open, Compute, Query, Bench, Save, Export };
enum class JobState { Running, Stopping, Finished, Stopped, Failed };

/// A value that one thread sets and another reads.
template <class T>
class Shared {
 public:
  void set(T value) {
    const std::scoped_lock lock(mutex_);
    value_ = std::move(value);
  }
  template <class Change>
  void edit(Change change) {
    const std::scoped_lock lock(mutex_);
    change(value_);
  }
  T get() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

 private:
  mutable std::mutex mutex_;
  T value_{};
};

struct JobOutcome {
  QString summary;
  Completion apply{};  ///< Runs on the GUI thread, unless the job has been abandoned.
  JobState state = JobState::Finished;
  std::shared_ptr<const ProfiledRun> run{};
};

struct JobStatus {
  JobKind kind = JobKind::Open;
  QString title;
  ItemId source = kNoItem;  ///< The data set that its result will lie beneath.
  std::shared_ptr<const Shared<FitHistory>> fits{};  ///< Of a decomposition, so far.
  bool setsThreads = false;  ///< Otherwise it keeps to those of the preferences.
  bool fromEditor = false;

  JobId id = 0;
  JobState state = JobState::Running;
  QString detail{};  ///< What it is doing and the time left, or how it ended.
  std::optional<double> fraction{};
  bool explained = false;  ///< It has told the user how it ended.
  /// Of a save or an export that has ended. Other jobs leave theirs with their results.
  std::shared_ptr<const ProfiledRun> run{};

  bool active() const { return state == JobState::Running || state == JobState::Stopping; }
  bool makesResult() const { return kind == JobKind::Compute || kind == JobKind::Bench; }
};

/// The window's long work, each piece on a thread of its own.
class Jobs : public QObject {
  Q_OBJECT

 public:
  /// Runs on the job's thread, and may throw.
  using Work = std::function<JobOutcome(const Job&)>;

  /// With `devices`, the jobs' own profiles get ceilings.
  explicit Jobs(std::shared_ptr<const Devices> devices = {});
  ~Jobs() override;

  JobId start(JobStatus status, Work work);
  void stop(JobId id);
  /// Stops all jobs, and waits for their threads.
  void finishAll();
  /// Stops and forgets all jobs; nothing comes of their results.
  void abandonAll();

  /// Oldest first.
  const std::map<JobId, JobStatus>& all() const { return statuses_; }
  /// Of this kind, or of any.
  bool anyActive(std::optional<JobKind> kind = {}) const;

 signals:
  /// A job has started, or ended, or all are gone.
  void listChanged();
  void progressed();
  void ended(const fibra::gui::JobStatus& status);

 private:
  struct Worker;

  void poll();
  void finish(JobId id, const JobOutcome& outcome);

  std::shared_ptr<const Devices> devices_;
  JobId lastId_ = 0;
  std::map<JobId, JobStatus> statuses_;
  std::map<JobId, std::unique_ptr<Worker>> workers_;
  QTimer timer_;
};

}  // namespace fibra::gui
