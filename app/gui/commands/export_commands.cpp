#include "fibra/gui/commands/export_commands.hpp"

#include <QFileInfo>

#include "fibra/base/replace_file.hpp"
#include "fibra/gui/commands/command_text.hpp"
#include "fibra/gui/dialogs/parameter_dialog.hpp"
#include "fibra/gui/dialogs/prompts.hpp"
#include "fibra/gui/export/figure_files.hpp"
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

using Whole = std::int64_t;
constexpr Whole kMagnification = 2;

constexpr double kLargestPage = 2e8;

std::vector<Parameter> figureParameters(QSizeF shown) {
  using enum ParameterType;
  const auto length = [](const char* name, const char* label, const char* help, double pixels) {
    return Parameter{.name = name,
                     .type = Integer,
                     .label = label,
                     .help = help,
                     .defaultValue = kMagnification * static_cast<Whole>(std::max(pixels, 240.0)),
                     .minimum = 200,
                     .maximum = 32'000};
  };
  return {{.name = "format",
           .type = Choice,
           .label = "Format",
           .help = "SVG and PDF keep lines and text, so they print at any size.",
           .defaultValue = "svg",
           .choices = {{"svg", "SVG drawing"},
                       {"pdf", "PDF document"},
                       {"png", "PNG image"},
                       {"csv", "CSV of the plotted numbers"}}},
          length("width", "Width", "In pixels.", shown.width()),
          length("height", "Height", "In pixels. A view that scrolls grows until all of it shows.",
                 shown.height()),
          {.name = "magnification",
           .type = Integer,
           .label = "Magnification",
           .help = "How many pixels stand for one on the screen. More gives larger text.",
           .defaultValue = kMagnification,
           .minimum = 1,
           .maximum = 12,
           .advanced = true},
          {.name = "colours",
           .type = Choice,
           .label = "Colours",
           .help = "Of the page and the plot.",
           .defaultValue = "light",
           .choices = {{"light", "Light"}, {"dark", "Dark"}},
           .advanced = true},
          {.name = "crop",
           .type = Flag,
           .label = "Only what fits",
           .help = "Keep the size, and cut off what would scroll.",
           .defaultValue = false,
           .advanced = true},
          {.name = "selection",
           .type = Flag,
           .label = "Mark the selection",
           .help = "Highlight the selected component and place, as on the screen.",
           .defaultValue = false,
           .advanced = true}};
}

/// The choices of the dialog, for one plot.
class FigureFile {
 public:
  FigureFile(ShownPlot plot, const Arguments& given)
      : plot_(std::move(plot)),
        arguments_(completeArguments(figureParameters(plot_.size), given)) {}

  QString format() const { return qt(get<std::string>("format")); }

  /// What the file will be. Throws if it cannot be made.
  QString outline(const Job& job) const {
    const std::unique_ptr<View> drawn = view();
    const Picture picture = draw(*drawn, job);
    if (format() == "csv") {
      const Numbers numbers = drawn->numbers(picture.frame);
      if (numbers.headings.isEmpty()) throw Error("This view has no table of numbers.");
      return qt("A table of " + formatCount(numbers.rows.size(), "row.", "rows."));
    }
    const QSizeF size = picture.frame.size;
    const QString printed = QString("%1 × %2 cm")
                                .arg(numberText(2.54 * size.width() / kPixelsPerInch, 3),
                                     numberText(2.54 * size.height() / kPixelsPerInch, 3));
    if (format() != "png") {
      checkFlat(picture);
      return "A page of " + printed + ".";
    }
    checkImageSize(size * magnification());
    const QSize pixels = (size * magnification()).toSize();
    return QString("%1 × %2 pixels, which is %3 at %4 dots an inch.")
        .arg(countText(pixels.width()), countText(pixels.height()), printed,
             numberText(kPixelsPerInch * magnification()));
  }

  QByteArray bytes(const Job& job) const {
    const std::unique_ptr<View> drawn = view();
    const Picture picture = draw(*drawn, job);
    if (format() == "csv") return renderCsv(drawn->numbers(picture.frame));
    if (format() == "png") return renderPng(picture, magnification());
    return format() == "svg" ? renderSvg(picture) : renderPdf(picture);
  }

 private:
  template <class T>
  T get(const char* name) const {
    return std::get<T>(arguments_.at(name));
  }
  double magnification() const { return static_cast<double>(get<Whole>("magnification")); }
  std::unique_ptr<View> view() const { return plot_.make(get<bool>("selection")); }

  Picture draw(View& drawn, const Job& job) const {
    const QSizeF size = QSizeF(static_cast<double>(get<Whole>("width")),
                               static_cast<double>(get<Whole>("height"))) /
                        magnification();
    if (size.width() < 240 || size.height() < 150) {
      throw Error(
          "That leaves too little room for the labels. Choose a larger size or, under Advanced, "
          "less magnification.");
    }
    if (format() == "png") checkImageSize(size * magnification());
    // A view bins its data for each pixel, whatever the format.
    if (size.width() * size.height() > kLargestPage)
      throw Error("That page is too large to draw. Choose a smaller size or more magnification.");
    return drawPicture(drawn, plot_.title, {size, Theme::of(get<std::string>("colours") == "dark")},
                       !get<bool>("crop"), job);
  }

  ShownPlot plot_;
  Arguments arguments_;
};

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
      .parameters = figureParameters(plot.size),
      .arguments = lastChoices_,
      .checkFor =
          [plot](const Arguments& given) {
            return std::bind_front(&FigureFile::outline, FigureFile(plot, given));
          },
      .waiting = "Drawing…"};
  ParameterDialog::ask(window_, setup, [this, plot](const Arguments& chosen) {
    lastChoices_ = chosen;
    for (const char* name : {"width", "height"}) lastChoices_.erase(name);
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
