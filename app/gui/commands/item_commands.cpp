#include "fibra/gui/commands/item_commands.hpp"

#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <ranges>

#include "fibra/gui/commands/command_text.hpp"
#include "fibra/gui/dialogs/product_inputs.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/session/preferences.hpp"
#include "fibra/io/write.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/files/input_files.hpp"

namespace fibra::gui {
namespace {

/// The extension that suits the item best and opens again in Fibra.
std::string_view usualExtension(const Item& item) {
  if (item.modelFacts() != nullptr) return item.isTucker() ? ".npz" : ".ktensor";
  if (item.hasUnknownCells()) return ".npz";
  const bool computed = item.product || item.expression;
  if (computed && fillsShape(item.shape, item.dataFacts()->statistics.entries)) return ".npy";
  return computed && item.shape.size() == 2 ? ".mtx" : ".tns";
}

QStringList exportFilters(const Item& item) {
  QStringList filters;
  for (const auto& [label, extension] : outputFormats(item)) {
    filters.insert(extension == usualExtension(item) ? 0 : filters.size(),
                   QString("%1 (*%2)").arg(qt(label), qt(extension)));
    if (extension == ".tns") filters << qt(label) + ", gzipped (*.tns.gz)";
  }
  return filters << "Fibra project (*.fibra)";
}

/// A project file also gets what the item was made from, as far as that is still at hand.
std::vector<std::string> exportFrom(const Project& project, const Item& item, const QString& path,
                                    const Job& job) {
  const auto atHand = [&](const OperandName& operand) {
    return project.find(operand.id) != nullptr || parseRandomOperand(operand.name);
  };
  if ((!item.product && !item.expression) || !namesProject(pathOf(path)) ||
      !std::ranges::all_of(item.recipe.operands, atHand))
    return exportItem(item, pathOf(path), project.find(item.parent), job);
  std::vector<Item> operands;
  std::ranges::transform(inputsOf(item, project), std::back_inserter(operands), itemOf);
  return exportProduct(item, pathOf(path), operands, job);
}

}  // namespace

ItemCommands::ItemCommands(QWidget* window, Document& document, Jobs& jobs,
                           std::shared_ptr<const Devices> devices)
    : window_(window), document_(document), jobs_(jobs), devices_(std::move(devices)) {
  connect(&document, &Document::replaced, &loading_, &LatestTask::cancel);
  connect(&loading_, &LatestTask::failed, this, [this](const QString& reason) {
    showProblem(window_, "This item cannot be read.", reason);
  });
}

void ItemCommands::multiply(const Item& data) {
  ProductRequest request = ProductRequest::startingFrom(data);
  request.arguments = preferredArguments();
  askForProduct(request);
}

void ItemCommands::multiplyAgain(const Item& result) {
  try {
    askForProduct({productKindOf(result.recipe.operation), operandsOf(result, document_.project()),
                   result.recipe.arguments});
  } catch (const Error& error) {
    showProblem(window_, "This product cannot be run again.", qt(error.what()));
  }
}

void ItemCommands::askForProduct(const ProductRequest& start) {
  ProductInputs::ask(window_, document_.project(), start, devices_,
                     [this](const ProductRequest& request) { startProduct(request); });
}

void ItemCommands::startProduct(const ProductRequest& request) {
  Item source;
  for (const Operand& operand : request.operands | std::views::reverse) {
    if (const Item* item = std::get_if<Item>(&operand)) source = *item;
  }
  const auto id = std::make_shared<JobId>();
  const auto work = [this, request, source, id, devices = devices_](const Job& job) {
    Item result = runProduct(request.kind, request.operands, request.arguments, *devices, job);
    if (result.profile && !result.cluster) devices->addCeilings(*result.profile);
    return JobOutcome{
        QString("%1, by %2").arg(summaryOf(result), qt(result.product->kernel)),
        [this, id, source, result] { emit runEnded(*id, document_.addBeneath(source, result)); }};
  };
  const auto again = [this, request](Arguments answer) {
    ProductRequest answered = request;
    answer.merge(answered.arguments);
    answered.arguments = std::move(answer);
    startProduct(answered);
  };
  *id = jobs_.start({JobKind::Multiply, ("Multiply " + qt(source.name)).trimmed(), source.id},
                    askingAboutPort(work, again));
  emit runStarted(*id);
}

Jobs::Work ItemCommands::askingAboutPort(Jobs::Work work,
                                         std::function<void(const Arguments&)> again) {
  return [this, work = std::move(work), again = std::move(again)](const Job& job) -> JobOutcome {
    try {
      return work(job);
    } catch (const NeedsChoice& question) {
      if (question.parameter() != std::string_view("control-port")) throw;
      const auto open = [again] { again({{"control-port", "open"}}); };
      return {"it would open a port",
              [this, open, reason = qt(question.what())] {
                ask(window_, "Open a port to the network?", reason,
                    {{"Open the Port", open, true}});
              },
              JobState::Stopped};
    }
  };
}

void ItemCommands::exportToFile(const Item& item) {
  chooseFileToSave(window_, "Export", exportFilters(item), qt(item.name),
                   [this, item](const QString& path) { startExport(item, path, false); });
}

void ItemCommands::startExport(const Item& item, const QString& path, bool unknownAsZero) {
  const auto askAboutZeros = [this, item, path] {
    ask(window_, "This format has no unknown cells.",
        "Whatever reads the file would take them for zeros. CSV, NumPy, MATLAB, Binsparse and a "
        "project keep them unknown.",
        {{"Choose Another Format…", [this, item] { exportToFile(item); }},
         {"Write as Zeros", [this, item, path] { startExport(item, path, true); }, true}});
  };
  const auto work = [=, project = document_.project()](const Job& job) -> JobOutcome {
    checkSpares(pathOf(path), project);
    try {
      QStringList warnings;
      for (const std::string& warning :
           exportFrom(project, unknownAsZero ? withAbsentCells(item, false, job) : item, path, job))
        warnings << qt(warning);
      return {warnings.join(' ')};
    } catch (const UnknownCellsLost&) {
      return {"the format has no unknown cells", askAboutZeros, JobState::Stopped};
    }
  };
  jobs_.start({JobKind::Export, "Export " + QFileInfo(path).fileName()}, work);
}

void ItemCommands::copyAsCommand(const Item& result) {
  try {
    const QString command = qt(commandOf(document_, result));
    QGuiApplication::clipboard()->setText(command);
    emit noted("Copied: " + command);
  } catch (const std::exception& error) {
    showProblem(window_, "Nothing was copied.", messageOf(error));
  }
}

}  // namespace fibra::gui
