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

/// The job's title, and the data set that it is listed beneath while it runs.
JobStatus statusFor(const std::string& text, const Project& project) {
  JobStatus status{JobKind::Evaluate, "Evaluate"};
  for (const Statement& statement : statementsIn(text)) {
    if (statement.defines()) status.title = "Evaluate " + qt(statement.tokens[0].text);
    for (std::size_t k = 1; k < statement.tokens.size() && status.source == kNoItem; ++k) {
      const Item* item = project.findByName(statement.tokens[k].text);
      if (statement.hasNameAt(k) && item != nullptr && item->dataFacts() != nullptr)
        status.source = item->id;
    }
  }
  return status;
}

}  // namespace

ExpressionRequest ExpressionRequest::repeating(const Item& result, const Project& project) {
  std::map<std::string, std::string> names;
  for (const auto& [name, operand] : namedOperandsOf(result, project)) {
    const Item* item = std::get_if<Item>(&operand);
    if (item != nullptr && item->name != name) names[name] = item->name;
    if (item == nullptr && !parseRandomOperand(name))
      names[name] = std::get<RandomOperand>(operand).name();
  }
  return {withOperandsRenamed(result.recipe.input, names), result.recipe.arguments};
}

Evaluator::Evaluator(Document& document, Jobs& jobs, std::shared_ptr<const Devices> devices)
    : document_(document),
      jobs_(jobs),
      devices_(std::move(devices)),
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

void Evaluator::plan(const ExpressionRequest& request) {
  planning_.run([this, request, operands = namedOperandsIn(document_.project()), devices = devices_,
                 lineage = lineage_](const Job& job) -> Completion {
    ExpressionVerdict verdict;
    try {
      auto [plan, warnings] =
          planExpression(request.text, operands, request.arguments, *devices, *lineage, job);
      verdict.problem = qt(plan.refusal);
      verdict.plan = std::make_shared<const ExpressionRun>(std::move(plan));
      verdict.warnings = listOf(warnings);
    } catch (const expression::ExpressionError& error) {
      verdict = verdictOn(request.text, error);
    }
    return [this, verdict] { emit planned(verdict); };
  });
}

void Evaluator::run(const ExpressionRequest& request) {
  const auto id = std::make_shared<JobId>();
  const auto work = [this, request, id, project = document_.project(), devices = devices_,
                     lineage = lineage_](const Job& job) {
    Item result = runExpression(request.text, namedOperandsIn(project), request.arguments, *devices,
                                *lineage, job);
    if (result.profile) devices->addCeilings(*result.profile);
    const Item* parent = project.find(result.parent);
    return JobOutcome{summaryOf(result),
                      [this, id, result, source = parent != nullptr ? *parent : Item()] {
                        emit runEnded(*id, document_.addBeneath(source, result));
                      }};
  };
  job_ = *id = jobs_.start(statusFor(request.text, document_.project()), work);
  emit runStarted(job_);
}

bool Evaluator::running() const {
  const auto found = jobs_.all().find(job_);
  return found != jobs_.all().end() && found->second.active();
}

}  // namespace fibra::gui
