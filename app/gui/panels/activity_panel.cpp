#include "fibra/gui/panels/activity_panel.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTabBar>
#include <QTime>
#include <ranges>

#include "fibra/gui/widgets/widgets.hpp"

namespace fibra::gui {

class ActivityPanel::JobRow : public QWidget {
 public:
  JobRow(Jobs& jobs, const JobStatus& status)
      : bar_(new QProgressBar),
        detail_(new ElidedLabel({}, "muted")),
        stop_(new QPushButton("Stop")) {
    auto* title = new ElidedLabel(status.title);
    title->setFixedWidth(190);
    bar_->setTextVisible(false);
    bar_->setFixedSize(150, 8);
    bar_->setAccessibleName("Progress of " + status.title);
    detail_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    stop_->setAccessibleName("Stop " + status.title);
    QBoxLayout* row = rowIn(this, 12);
    row->addWidget(title);
    row->addWidget(bar_);
    row->addWidget(detail_, 1);
    row->addWidget(stop_);
    setMinimumHeight(24);
    connect(stop_, &QPushButton::clicked, this, [&jobs, id = status.id] { jobs.stop(id); });
  }

  void setStatus(const JobStatus& status) {
    bar_->setVisible(status.active());
    bar_->setValue(static_cast<int>(status.fraction.value_or(0) * bar_->maximum()));
    detail_->setWholeText(status.detail);
    setRole(detail_, status.state == JobState::Failed ? "warning" : "muted");
    stop_->setVisible(status.active());
    stop_->setEnabled(status.state == JobState::Running);
  }

 private:
  QProgressBar* bar_;
  ElidedLabel* detail_;
  QPushButton* stop_;
};

ActivityPanel::ActivityPanel(Jobs& jobs, QWidget* profile, QAction* enlarge)
    : jobs_(jobs),
      noJobs_(plainLabel("Work that takes time shows here, with its progress.", "muted")),
      log_(new QPlainTextEdit) {
  setObjectName("activity");
  tabBar()->setAccessibleName("Jobs, profile and log");

  auto* list = new QWidget;
  jobList_ = columnIn(list);
  jobList_->setContentsMargins(14, 4, 14, 4);
  jobList_->addWidget(noJobs_);
  jobList_->addStretch();
  addTab(scrolling(list, "Jobs"), "Jobs");

  addTab(profile, "Profile");
  auto* button = new QPushButton("Enlarge");
  setRole(button, "link");
  setCornerWidget(button);
  button->hide();
  connect(button, &QPushButton::clicked, enlarge, &QAction::trigger);
  connect(enlarge, &QAction::toggled, button,
          [button](bool large) { button->setText(large ? "Shrink" : "Enlarge"); });
  connect(this, &QTabWidget::currentChanged, button,
          [this, button, profile] { button->setVisible(currentWidget() == profile); });

  log_->setAccessibleName("Log");
  log_->setReadOnly(true);
  log_->setFrameShape(QFrame::NoFrame);
  log_->setMaximumBlockCount(5000);
  addTab(log_, "Log");

  connect(&jobs, &Jobs::listChanged, this, &ActivityPanel::updateJobs);
  connect(&jobs, &Jobs::progressed, this, &ActivityPanel::updateJobs);
  connect(&jobs, &Jobs::ended, this,
          [this](const JobStatus& job) { log(job.title + " — " + job.detail); });
}

void ActivityPanel::log(const QString& message) {
  log_->appendPlainText(QTime::currentTime().toString(Qt::ISODate) + "  " + message);
}

/// Running jobs come first, and the newest first among equals.
void ActivityPanel::updateJobs() {
  std::erase_if(rows_, [this](const auto& row) {
    if (jobs_.all().contains(row.first)) return false;
    delete row.second;
    return true;
  });
  int place = 0;
  for (const bool active : {true, false}) {
    for (const auto& [id, job] : std::views::reverse(jobs_.all())) {
      if (job.active() != active) continue;
      JobRow*& row = rows_[id];
      if (row == nullptr) row = new JobRow(jobs_, job);
      if (jobList_->indexOf(row) != place) {
        jobList_->removeWidget(row);
        jobList_->insertWidget(place, row);
      }
      row->setStatus(job);
      ++place;
    }
  }
  noJobs_->setVisible(rows_.empty());
}

}  // namespace fibra::gui
