#pragma once

#include <QTabWidget>
#include <map>

#include "fibra/gui/session/jobs.hpp"

class QBoxLayout;
class QLabel;
class QPlainTextEdit;

namespace fibra::gui {

/// The bottom of the window: Jobs, Profile and Log.
class ActivityPanel : public QTabWidget {
 public:
  /// `enlarge` is checkable, and gets a button while the profile is in front.
  ActivityPanel(Jobs& jobs, QWidget* profile, QAction* enlarge);

  void log(const QString& message);

 private:
  class JobRow;

  void updateJobs();

  Jobs& jobs_;
  QBoxLayout* jobList_;
  QLabel* noJobs_;
  std::map<JobId, JobRow*> rows_;
  QPlainTextEdit* log_;
};

}  // namespace fibra::gui
