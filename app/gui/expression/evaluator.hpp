#pragma once

#include "fibra/expression/language/tokens.hpp"
#include "fibra/expression/lineage.hpp"
#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/latest_task.hpp"
#include "fibra/gui/session/runner.hpp"
#include "fibra/gui/views/plan_view.hpp"

namespace fibra::gui {

struct ExpressionRequest {
  std::string text;
  Arguments arguments{};

  /// That of a result, with the names that its operands have now. Throws if one is gone.
  static ExpressionRequest repeating(const Item& result, const Project& project);
};

/// What planning found.
struct ExpressionVerdict {
  QString problem{};  ///< Why it cannot run, if it cannot.
  std::optional<expression::Place> place{};
  PlanPtr plan{};
  QStringList warnings{};
};

/// Plans and runs expressions over the document's items, off the GUI thread. What they compute is
/// kept for reuse until another project takes the document's place.
class Evaluator : public QObject {
  Q_OBJECT

 public:
  Evaluator(Document& document, Jobs& jobs, Runner& runner);

  /// The newest wins.
  void plan(const ExpressionRequest& request);
  void cancelPlan() { planning_.cancel(); }

  /// Starts a job, whose result joins the project.
  void run(const ExpressionRequest& request);
  bool running() const;
  void stop() { jobs_.stop(job_); }

 signals:
  void planned(const fibra::gui::ExpressionVerdict& verdict);
  void runEnded(fibra::ItemId result);
  /// The run was stopped, or failed.
  void runBrokeOff();

 private:
  /// The call is given every item of the project.
  Call callFor(const ExpressionRequest& request) const;

  Document& document_;
  Jobs& jobs_;
  Runner& runner_;
  std::shared_ptr<expression::Lineage> lineage_;
  JobId job_ = 0;
  LatestTask planning_;
};

}  // namespace fibra::gui
