#include "fibra/gui/session/runner.hpp"

#include "fibra/decompose/method.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/records/bench_run.hpp"

namespace fibra::gui {
namespace {

using LiveFits = Shared<FitHistory>;

/// The first input that is a data set, or else the data of a model.
ItemId sourceOf(const Call& call) {
  ItemId ofModel = kNoItem;
  for (const Given& given : call.inputs) {
    const auto* item = std::get_if<Item>(&given.operand);
    if (item != nullptr && item->dataFacts() != nullptr) return item->id;
    if (item != nullptr && ofModel == kNoItem) ofModel = item->parent;
  }
  return ofModel;
}

FitObserver observerFor(const std::shared_ptr<LiveFits>& fits) {
  if (!fits) return {};
  return [fits](const LiveCurves& curves) {
    const auto follow = [](std::vector<double>& shown, std::span<const double> now) {
      shown.resize(now.size());  // Shrinks when a new fit begins.
      if (!now.empty()) shown.back() = now.back();
    };
    fits->edit([&](FitHistory& shown) {
      follow(shown.fits, curves.fits);
      follow(shown.deviancesExplained, curves.deviancesExplained);
    });
  };
}

QString endingOf(const Item& result, bool stopped) {
  const ModelFacts* model = result.modelFacts();
  if (result.record.bench) return qt(result.record.bench->verdict());
  if (result.record.product) return summaryOf(result) + ", by " + qt(result.record.product->kernel);
  if (model == nullptr || !model->run) return summaryOf(result);
  if (const auto& sweep = result.record.sweep) {
    return QString("%1 is suggested%2")
        .arg(sweep->suggestedRank ? "rank " + countText(*sweep->suggestedRank) : QString("no rank"),
             stopped ? ", of those finished" : "");
  }
  return QString("%1; %2").arg(qt(headlineOf(*model->run)), stopped
                                                                ? "the model so far is kept"
                                                                : qt(describeStop(*model->run)));
}

}  // namespace

Runner::Runner(Document& document, Jobs& jobs, std::shared_ptr<const Devices> devices)
    : document_(document), jobs_(jobs), devices_(std::move(devices)) {}

JobId Runner::start(Call call, const Handling& handling) {
  call.project = std::make_shared<const Project>(document_.project());
  const Operation& operation = *call.operation;
  const auto fits = operation.yield == Yield::Model ? std::make_shared<LiveFits>() : nullptr;
  const bool timed = operation.yield == Yield::Table && !operation.made.empty();
  const bool query = operation.yield == Yield::Nothing ||
                     (operation.yield == Yield::Table && !timed) ||
                     operation.yield == Yield::Annotations || operation.yield == Yield::Tree;
  JobStatus status{query   ? JobKind::Query
                   : timed ? JobKind::Bench
                           : JobKind::Compute,
                   qt(jobTitle(call)), sourceOf(call), fits, !query && operation.has("threads")};
  if (handling.describe) handling.describe(status);

  const auto allowPort = [this, call, handling] {
    Call allowed = call;
    allowed.arguments["control-port"] = "open";
    start(allowed, handling);
  };
  const auto listed = std::make_shared<JobId>(0);
  const auto work = [=, this, devices = devices_](const Job& job) -> JobOutcome {
    try {
      Outcome outcome = run(call, {*devices, job, observerFor(fits), {}, handling.lineage.get()});
      return conclude(call, std::move(outcome), handling, listed, job.stop.stop_requested());
    } catch (const std::exception& error) {
      job.throwIfStopped();
      const auto* question = dynamic_cast<const NeedsChoice*>(&error);
      if (question != nullptr && question->parameter() == std::string_view("control-port")) {
        return {"it would open a port",
                [this, allowPort, reason = qt(error.what())] {
                  emit portQuestioned(reason, allowPort);
                },
                JobState::Stopped};
      }
      if (!handling.onFailure) throw;
      return handling.onFailure(error);
    }
  };
  const JobId id = jobs_.start(status, work);
  if (status.makesResult()) emit started(*listed = id);
  return id;
}

JobOutcome Runner::conclude(const Call& call, Outcome outcome, const Handling& handling,
                            const std::shared_ptr<const JobId>& listed, bool stopped) {
  if (const Item* before = outcome.amended ? call.project->find(outcome.amended->id) : nullptr) {
    QStringList added;
    for (const auto& [name, text] : factsIn(outcome.report, Section::Main))
      added << name + ": " + text;
    return {outcome.table ? qt(outcome.table->caption) : added.join("; "),
            [this, item = *before, outcome, step = qt(call.operation->title)] {
              amend(item, outcome, step);
            }};
  }
  if (!outcome.tree.empty()) {
    return {qt(outcome.table.value().caption),
            [this, title = qt(call.operation->title), outcome] { graft(title, outcome); }};
  }
  if (outcome.items.empty()) {
    return {outcome.table ? qt(formatCount(outcome.table->rows, "row", "rows")) : QString(),
            [this, title = qt(call.operation->title), outcome] { emit answered(title, outcome); }};
  }
  Item& result = outcome.items.back();
  // The ceilings of other profiles are measured once the window is idle.
  if (call.operation->has("device") && result.record.profile && !result.record.cluster)
    devices_->addCeilings(*result.record.profile);
  const Item* parent = call.project->find(outcome.items.front().parent);
  const auto apply = [=, this, items = outcome.items, companions = outcome.companions,
                      first = parent != nullptr ? *parent : Item()] {
    if (handling.holdsBack && handling.holdsBack(items.back())) return;
    Item source = first;
    for (const Item& step : std::span(items).first(items.size() - 1))
      source = *document_.project().find(document_.addBeneath(source, step));
    for (const auto& [model, data] : companions) document_.addBeneath(data, model);
    const ItemId id = add(items.back(), source, *listed);
    if (handling.onAdded) handling.onAdded(id);
  };
  const bool cutShort = stopped && result.modelFacts() != nullptr;
  return {endingOf(result, cutShort), apply, cutShort ? JobState::Stopped : JobState::Finished};
}

void Runner::amend(const Item& before, const Outcome& outcome, const QString& step) {
  const Item* present = document_.project().find(before.id);
  if (present == nullptr || present->content != before.content) return;
  // Other jobs may have annotated it meanwhile, so only what this one added is taken.
  Item now = *present;
  const Item& after = outcome.amended.value();
  if (after.annotations.validation != before.annotations.validation)
    now.annotations.validation = after.annotations.validation;
  if (after.annotations.attributes != before.annotations.attributes) {
    ModeAttributes added = after.attributes();
    const ModeAttributes known = before.attributes();
    for (std::size_t n = 0; n < added.size(); ++n)
      std::erase_if(added[n], [&](const AttributePtr& each) {
        return std::ranges::count(known[n], each) > 0;
      });
    now.addAttributes(added);
  }
  now.addAmendments(after.annotations.amendments);
  document_.annotate(now.id, now.annotations, step);
  emit amended(outcome);
}

void Runner::graft(const QString& title, const Outcome& outcome) {
  document_.history().beginMacro(title);
  const std::vector<ItemId> ids = addTree(
      outcome.tree, [this](Item item) { return document_.add(std::move(item)); }, std::identity());
  document_.history().endMacro();
  emit added(ids.front(), 0);
  if (!outcome.report.warnings.empty()) emit answered(title, outcome);
}

ItemId Runner::add(const Item& item, const Item& source, JobId job) {
  const ItemId id = document_.addBeneath(source, item);
  emit added(id, job);
  return id;
}

}  // namespace fibra::gui
