#include "fibra/gui/commands/export_commands.hpp"

#include <QFileInfo>
#include <ranges>

#include "fibra/base/replace_file.hpp"
#include "fibra/gui/commands/command_text.hpp"
#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/export/report.hpp"
#include "fibra/gui/session/item_facts.hpp"
#include "fibra/io/write.hpp"
#include "fibra/operations/data/absent_cells.hpp"
#include "fibra/operations/files/export.hpp"
#include "fibra/operations/files/input_files.hpp"
#include "fibra/project/source_paths.hpp"
#include "fibra/table/output/table_writer.hpp"

namespace fibra::gui {
namespace {

/// Without the folders of its files.
Report reportOn(Item item) {
  makePathsRelative(item, {});
  return describe(item);
}

Facts factsOf(const Item& item) {
  const Report report = reportOn(item);
  Facts facts = factsIn(report, Section::Main);
  std::ranges::move(factsIn(report, Section::Origin), std::back_inserter(facts));
  return facts;
}

QStringList exportFilters(const Item& item) {
  QStringList filters;
  for (const auto& [label, extension] : outputFormats(item.kind(), item.shape.size())) {
    filters.insert(extension == usualExtension(item) ? 0 : filters.size(),
                   QString("%1 (*%2)").arg(qt(label), qt(extension)));
    if (extension == ".tns") filters << qt(label) + ", gzipped (*.tns.gz)";
  }
  return filters << "Fibra project (*.fibra)";
}

}  // namespace

void ExportCommands::exportItem(const Item& item) {
  chooseFileToSave(window_, "Export", exportFilters(item), qt(item.name),
                   [this, item](const QString& path) { startExport(item, path, false); });
}

void ExportCommands::startExport(const Item& item, const QString& path, bool unknownAsZero) {
  const auto askAboutZeros = [this, item, path] {
    ask(window_, "This format has no unknown cells.",
        "Whatever reads the file would take them for zeros. CSV, NumPy, MATLAB, Binsparse and a "
        "project keep them unknown.",
        {{"Choose Another Format…", [this, item] { exportItem(item); }},
         {"Write as Zeros", [this, item, path] { startExport(item, path, true); }, true}});
  };
  const auto work = [=, project = document_.project()](const Job& job) -> JobOutcome {
    checkSpares(pathOf(path), project);
    try {
      QStringList warnings;
      for (const std::string& warning :
           fibra::exportItem(unknownAsZero ? withAbsentCells(item, false, job) : item, pathOf(path),
                             originsIn(project, item), job))
        warnings << qt(warning);
      return {warnings.join(' ')};
    } catch (const UnknownCellsLost&) {
      return {"the format has no unknown cells", askAboutZeros, JobState::Stopped};
    }
  };
  jobs_.start({JobKind::Export, "Export " + QFileInfo(path).fileName()}, work);
}

void ExportCommands::exportTable(const Table& table, const QString& name) {
  chooseFileToSave(
      window_, "Export the table",
      {"CSV (*.csv)", "Tab-separated (*.tsv)", "Workbook (*.xlsx)", "Parquet (*.parquet)"}, name,
      [this, table](const QString& path) {
        jobs_.start({JobKind::Export, "Export " + QFileInfo(path).fileName()},
                    [table, path, project = document_.project()](const Job& job) {
                      checkSpares(pathOf(path), project);
                      writeTable(table, pathOf(path), job);
                      return JobOutcome{qt(formatCount(table.rows, "row", "rows"))};
                    });
      });
}

void ExportCommands::exportFigure(const ShownPlot& plot) {
  const ParameterDialog::Setup setup{
      .title = "Export Figure",
      .introduction = QString("Save “%1” as a figure, or its numbers as a table.").arg(plot.title),
      .verb = "Save…",
      .parameters = FigureFile::parameters(),
      .arguments = lastChoices_,
      .checkFor =
          [plot](const Arguments& given) {
            return std::bind_front(&FigureFile::outline, FigureFile(plot, given));
          },
      .waiting = "Drawing…"};
  ParameterDialog::ask(window_, setup, [this, plot](const Arguments& chosen) {
    lastChoices_ = chosen;
    for (const char* name : {"title", "rename", "leave-out"}) lastChoices_.erase(name);
    const FigureFile file(plot, chosen);
    chooseAndWrite(QString("%1 (*.%2)").arg(file.format().toUpper(), file.format()), plot.title,
                   [file](const Job& job) { return file.bytes(job); });
  });
}

void ExportCommands::exportReport(const Item& model) {
  const Relatives relatives = Relatives::of(model, document_.project());
  ReportFacts facts{{}, factsIn(reportOn(model), Section::Options), factsOf(model), {}};
  if (const auto& data = relatives.data) {
    facts.data = factsOf(*data);
    facts.data.emplace(facts.data.begin(), "Name", qt(data->name));
  }
  for (const Item& step : std::views::reverse(relatives.above))
    facts.chain.emplace_back(qt(step.name), factsIn(reportOn(step), Section::Origin));
  try {
    if (model.modelFacts()->run) facts.command = qt(commandOf(document_, model, Paths::Relative));
  } catch (const Error& error) {
    facts.result.emplace_back("Command", "None. " + qt(error.what()));
  }
  chooseAndWrite("Web page (*.html)", qt(model.name), [=](const Job& job) {
    return renderReport(Subject::load(model, relatives), facts, job);
  });
}

void ExportCommands::chooseAndWrite(const QString& filter, const QString& name,
                                    const std::function<QByteArray(const Job&)>& bytes) {
  chooseFileToSave(window_, "Export", {filter}, name, [this, bytes](const QString& path) {
    jobs_.start({JobKind::Export, "Export " + QFileInfo(path).fileName()},
                [bytes, path, project = document_.project()](const Job& job) {
                  checkSpares(pathOf(path), project);
                  checkReplaceable(pathOf(path));
                  const QByteArray content = bytes(job);
                  job.throwIfStopped();
                  writeTextFile(pathOf(path),
                                {content.constData(), static_cast<std::size_t>(content.size())});
                  return JobOutcome{qt(formatBytes(content.size()))};
                });
  });
}

}  // namespace fibra::gui
