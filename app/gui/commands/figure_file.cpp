#include "fibra/gui/commands/figure_file.hpp"

#include "fibra/base/list_text.hpp"
#include "fibra/gui/export/figure_files.hpp"
#include "fibra/gui/plots/text.hpp"

namespace fibra::gui {

std::vector<Parameter> FigureFile::parameters() {
  using enum ParameterType;
  return {{.name = "format",
           .type = Choice,
           .label = "Format",
           .help = "SVG and PDF keep lines and text.",
           .defaultValue = "svg",
           .choices = {{"svg", "SVG drawing"},
                       {"pdf", "PDF document"},
                       {"png", "PNG image"},
                       {"csv", "CSV of the plotted numbers"}}},
          {.name = "width",
           .type = Real,
           .label = "Width, mm",
           .help = "A journal's column is about 90, and its page 180.",
           .defaultValue = 180.0,
           .minimum = 20,
           .maximum = 5000},
          {.name = "height",
           .type = Real,
           .label = "Height, mm",
           .help = "Unless set: as the figure needs.",
           .minimum = 20,
           .maximum = 5000},
          {.name = "text",
           .type = Real,
           .label = "Text, points",
           .help = "Of the axes' titles. Ticks are a little smaller.",
           .defaultValue = 7.0,
           .minimum = 3,
           .maximum = 72},
          {"title", Text, "Title", "It stands above the figure."},
          {.name = "rename",
           .type = Text,
           .label = "Rename",
           .help = "Any text of the figure. Nothing after = takes it away.",
           .advanced = true},
          {.name = "leave-out",
           .type = Text,
           .label = "Leave out",
           .help = "Modes, components or maps, parted by commas; and “notes” for the small print.",
           .advanced = true},
          {.name = "dots",
           .type = Integer,
           .label = "Dots an inch",
           .help = "Of a PNG image.",
           .defaultValue = std::int64_t{300},
           .minimum = 30,
           .maximum = 4800,
           .advanced = true},
          {.name = "colours",
           .type = Choice,
           .label = "Colours",
           .help = "Of the page and the plot.",
           .defaultValue = "light",
           .choices = {{"light", "Light"}, {"dark", "Dark"}},
           .advanced = true},
          {.name = "selection",
           .type = Flag,
           .label = "Mark the selection",
           .help = "As on the screen.",
           .defaultValue = false,
           .advanced = true}};
}

FigureFile::FigureFile(ShownPlot plot, const Arguments& given)
    : plot_(std::move(plot)), arguments_(completeArguments(parameters(), given)) {}

QString FigureFile::text(const char* name) const {
  return qt(argument<std::string>(arguments_, name).value_or(""));
}

std::unique_ptr<View> FigureFile::view() const {
  return plot_.make(argument<bool>(arguments_, "selection").value());
}

double FigureFile::magnification(const Picture& picture) const {
  return picture.scale * static_cast<double>(argument<std::int64_t>(arguments_, "dots").value()) /
         kPixelsPerInch;
}

Picture FigureFile::draw(View& drawn, const Job& job) const {
  const auto list = [this](const char* name) {
    QStringList items;
    for (const std::string& item : splitList(text(name).toStdString())) items << qt(item);
    items.removeAll("");
    return items;
  };
  Page page{argument<double>(arguments_, "width").value(), argument<double>(arguments_, "height"),
            argument<double>(arguments_, "text").value(), text("title")};
  for (const QString& pair : list("rename")) {
    if (!pair.contains('='))
      throw UsageError(
          "Rename a text as old = new. Put one that has a comma in double quotes, with its = and "
          "its new text.");
    page.renamed.emplace_back(pair.section('=', 0, 0).trimmed(), pair.section('=', 1).trimmed());
  }
  Frame frame{
      .size = {}, .theme = Theme::of(text("colours") == "dark"), .leftOut = list("leave-out")};
  frame.notes = !frame.leavesOut("notes");
  return drawPage(drawn, plot_.title, frame, page, job);
}

QString FigureFile::outline(const Job& job) const {
  const std::unique_ptr<View> drawn = view();
  const Picture picture = draw(*drawn, job);
  if (format() == "csv") {
    const Numbers numbers = drawn->numbers(picture.frame);
    if (numbers.headings.isEmpty()) throw Error("This view has no table of numbers.");
    return qt("A table of " + formatCount(numbers.rows.size(), "row.", "rows."));
  }
  QString outline = QString("%1 × %2 mm")
                        .arg(numberText(picture.millimetres().width(), 4),
                             numberText(picture.millimetres().height(), 4));
  if (format() == "png") {
    const QSizeF pixels = picture.frame.size * magnification(picture);
    checkImageSize(pixels);
    outline += QString(", or %1 × %2 pixels")
                   .arg(countText(pixels.toSize().width()), countText(pixels.toSize().height()));
  } else {
    checkFlat(picture);
  }
  if (pointsOf(picture) > 0.99 * argument<double>(arguments_, "text").value()) return outline + '.';
  return outline + QString(". To fit, the text shrinks to %1 points. Leave parts out to keep it.")
                       .arg(numberText(pointsOf(picture), 2));
}

QByteArray FigureFile::bytes(const Job& job) const {
  const std::unique_ptr<View> drawn = view();
  const Picture picture = draw(*drawn, job);
  if (format() == "csv") return renderCsv(drawn->numbers(picture.frame));
  if (format() == "png") return renderPng(picture, magnification(picture));
  return format() == "svg" ? renderSvg(picture) : renderPdf(picture);
}

}  // namespace fibra::gui
