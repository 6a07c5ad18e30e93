#include "fibra/gui/expression/evaluator.hpp"

#include "fibra/gui/expression/statements.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/operations/products/expression_operation.hpp"

namespace fibra::gui {
namespace {

ExpressionVerdict verdictOn(const std::string& text, const expression::ExpressionError& error) {
  const qsizetype line = qt(text.substr(0, error.place().begin)).count('\n') + 1;
  const bool several = qt(text).trimmed().contains('\n');
  return {(several ? "Line " + countText(line) + ": " : "") + qt(error.problem()), error.place()};
}

/// Sets the job's title, and the data set that it is listed beneath while it runs.
void describeJob(const std::string& text, const Project& project, JobStatus& status) {
  status.fromEditor = true;
  status.source = kNoItem;
  for (const Statement& statement : statementsIn(text)) {
    if (statement.defines()) status.title = "Evaluate " + qt(statement.tokens[0].text);
    for (std::size_t k = 1; k < statement.tokens.size() && status.source == kNoItem; ++k) {
      const Item* item = project.findByName(statement.tokens[k].text);
      if (statement.hasNameAt(k) && item != nullptr && item->dataFacts() != nullptr)
        status.source = item->id;
    }
  }
}

}  // namespace

ExpressionRequest ExpressionRequest::repeating(const Item& result, const Project& project) {
  std::map<std::string, std::string> names;
  for (const auto& [role, operand, name, source] : callOf(result, project).inputs) {
    const Item* item = std::get_if<Item>(&operand);
    if (item != nullptr && item->name != name) names[name] = item->name;
    if (item == nullptr && !parseRandomOperand(name))
      names[name] = std::get<RandomOperand>(operand).name();
  }
  return {withOperandsRenamed(result.recipe.input, names), result.recipe.arguments};
}

Evaluator::Evaluator(Document& document, Jobs& jobs, Runner& runner)
    : document_(document),
      jobs_(jobs),
      runner_(runner),
      lineage_(std::make_shared<expression::Lineage>()) {
  connect(&document, &Document::replaced, this, [this] {
    planning_.cancel();
    lineage_ = std::make_shared<expression::Lineage>();
  });
  connect(&planning_, &LatestTask::failed, this,
          [this](const QString& reason) { emit planned({reason}); });
  connect(&jobs, &Jobs::ended, this, [this](const JobStatus& job) {
    if (job.id == job_ && job.state != JobState::Finished) emit runBrokeOff();
  });
}

Call Evaluator::callFor(const ExpressionRequest& request) const {
  Call call("eval", {}, request.arguments);
  call.text = request.text;
  for (const Item& item : document_.project().items())
    call.inputs.push_back(namedOperand(item.name, item));
  return call;
}

void Evaluator::plan(const ExpressionRequest& request) {
  planning_.run([this, call = callFor(request), devices = runner_.devices(),
                 lineage = lineage_](const Job& job) -> Completion {
    ExpressionVerdict verdict;
    try {
      const Estimate found =
          estimate(call, {.devices = *devices, .job = job, .lineage = lineage.get()});
      verdict = {qt(found.plan->refusal), {}, found.plan, listOf(found.warnings)};
    } catch (const expression::ExpressionError& error) {
      verdict = verdictOn(call.text, error);
    }
    return [this, verdict] { emit planned(verdict); };
  });
}

void Evaluator::run(const ExpressionRequest& request) {
  job_ = runner_.start(callFor(request), {.describe =
                                              [this, text = request.text](JobStatus& status) {
                                                describeJob(text, document_.project(), status);
                                              },
                                          .onAdded = [this](ItemId id) { emit runEnded(id); },
                                          .lineage = lineage_});
}

bool Evaluator::running() const {
  const auto found = jobs_.all().find(job_);
  return found != jobs_.all().end() && found->second.active();
}

}  // namespace fibra::gui
