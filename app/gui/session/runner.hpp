#pragma once

#include "fibra/gui/session/document.hpp"
#include "fibra/gui/session/jobs.hpp"
#include "fibra/operations/operation.hpp"

namespace fibra::gui {

/// What is particular to one way of starting a call.
struct Handling {
  /// The job's kind, title and source, where they are not the usual ones.
  std::function<void(JobStatus&)> describe{};
  /// Is called while an exception is handled, on the job's thread. It may rethrow that.
  std::function<JobOutcome(const std::exception&)> onFailure{};
  /// Whether the result is kept out of the project for now.
  std::function<bool(const Item&)> holdsBack{};
  std::function<void(ItemId)> onAdded{};
  std::shared_ptr<expression::Lineage> lineage{};
};

/// Runs each of the window's calls as a job. This is the one place where a result joins the
/// project.
class Runner : public QObject {
  Q_OBJECT

 public:
  Runner(Document& document, Jobs& jobs, std::shared_ptr<const Devices> devices);

  JobId start(Call call, const Handling& handling = {});
  /// For an item that is at hand. It lies beneath `source`, if that is still in the project.
  ItemId add(const Item& item, const Item& source = {}, JobId job = 0);

  const std::shared_ptr<const Devices>& devices() const { return devices_; }

 signals:
  void started(fibra::gui::JobId job);
  /// `job` is 0 unless the item takes the place of one in the tree.
  void added(fibra::ItemId item, fibra::gui::JobId job);
  /// An item has gained attributes or a validation.
  void amended(const fibra::Outcome& outcome);
  /// The outcome of a query, which has no item.
  void answered(const QString& title, const fibra::Outcome& outcome);
  /// The call would open a port to the network. `allow` starts it again with leave to.
  void portQuestioned(const QString& reason, const std::function<void()>& allow);

 private:
  JobOutcome conclude(const Call& call, Outcome outcome, const Handling& handling,
                      const std::shared_ptr<const JobId>& listed, bool stopped);

  /// `before` is the item as the job found it.
  /// Adds its tree, as one step to undo.
  void graft(const QString& title, const Outcome& outcome);
  void amend(const Item& before, const Outcome& outcome, const QString& step);

  Document& document_;
  Jobs& jobs_;
  std::shared_ptr<const Devices> devices_;
};

}  // namespace fibra::gui
