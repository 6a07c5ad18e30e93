#include "fibra/gui/export/report.hpp"

#include <QDate>

#include "fibra/base/system.hpp"
#include "fibra/gui/export/figure_files.hpp"
#include "fibra/gui/views/tabs.hpp"

namespace fibra::gui {
namespace {

constexpr QSizeF kFigureSize(1040, 520);

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; max-width: 1040px; margin: 2em auto; padding: 0 1em }
h1 { margin-bottom: 0.1em } h2 { font-size: 1.15em; margin: 1.6em 0 0.4em; border-bottom: 1px solid #d5dae3 }
.facts { display: flex; flex-wrap: wrap; gap: 0 2em } .facts section { flex: 1 1 18em }
th, td { text-align: left; vertical-align: top; padding: 0.1em 1em 0.1em 0; overflow-wrap: anywhere }
th { font-weight: normal; color: #5f6b7e; white-space: nowrap } .muted { color: #5f6b7e } .warning { color: #9a4e00 }
pre { white-space: pre-wrap; overflow-wrap: anywhere; background: #f4f6f9; padding: 0.7em }
svg { width: 100%; height: auto } section { break-inside: avoid }
</style>
)";

/// The tabs that go into a report, with what each shows.
constexpr std::array<std::pair<const char*, const char*>, 8> kCaptions{{
    {"Ranks", "The best start at each rank."},
    {"Core", "How strongly the modes' components act together."},
    {"Components", "Each component's loadings along every mode."},
    {"Factors", "All loadings, relative to the peak of their column."},
    {"Fit", "The course of the start that was kept."},
    {"Scores", "The scores by the first attribute."},
    {"Validation", "The loadings beside those of fits to parts of the data."},
    {"Residuals", "The top of the list of what the model explains least."},
}};

/// All text goes through here, and so stays text.
QString element(const char* tag, const QString& text, const char* role = nullptr) {
  return QString("<%1%2>%3</%1>\n")
      .arg(tag, role != nullptr ? QString(" class=\"%1\"").arg(role) : "", text.toHtmlEscaped());
}

QString section(const QString& heading, const QString& body) {
  return "<section>" + element("h2", heading) + body + "</section>\n";
}

QString factSection(const QString& heading, const Facts& facts) {
  QString rows;
  for (const auto& [name, value] : facts)
    rows += "<tr>" + element("th", name) + element("td", value) + "</tr>";
  return facts.empty() ? "" : section(heading, "<table>" + rows + "</table>");
}

QString tableOf(const Numbers& numbers) {
  QString html = "<table><tr>";
  for (const QString& heading : numbers.headings) html += element("th", heading);
  for (const Numbers::Row& row : numbers.rows) {
    html += "</tr><tr>";
    for (const auto& value : row) {
      const double* number = std::get_if<double>(&value);
      html += element("td", number != nullptr ? numberText(*number) : std::get<QString>(value));
    }
  }
  return html + "</tr></table>";
}

Numbers topOf(const Table& table, const Job& job) {
  constexpr std::size_t kReportedRows = 20;
  const Table top = inReadingOrder(table, kReportedRows, job);
  Numbers numbers{{}, std::vector<Numbers::Row>(top.rows)};
  for (const Column& column : top.columns) {
    numbers.headings << qt(column.heading);
    for (std::size_t row = 0; row < top.rows; ++row)
      numbers.rows[row].emplace_back(qt(formatDatum(column.at(row), column.type)));
  }
  return numbers;
}

QString figureSection(const Tab& tab, const QString& caption, const SubjectPtr& model,
                      const Job& job) {
  job.report({("Drawing " + tab.name).toStdString()});
  const std::unique_ptr<View> view = tab.make(model, {});
  Picture picture = drawPicture(*view, tab.name, {kFigureSize, Theme::of(false)}, true, job);
  if (const std::optional<Listing> listing = view->listing())
    return section(tab.name, element("p", caption + ' ' + qt(listing->table->caption), "muted") +
                                 tableOf(topOf(*listing->table, job)));
  if (tab.name == "Components" && picture.figure.extent.height() > 0)
    picture.frame.size.setHeight(picture.figure.extent.height());
  QString svg = renderSvg(picture);
  // The figures of a page share its identifiers.
  svg.replace("id=\"clipPath", "id=\"" + tab.name).replace("\"url(#clipPath", "\"url(#" + tab.name);
  return section(tab.name, element("p", caption, "muted") + svg.mid(svg.indexOf("<svg")) +
                               (tab.name == "Ranks" ? tableOf(view->numbers(picture.frame)) : ""));
}

}  // namespace

QByteArray renderReport(const SubjectPtr& model, const ReportFacts& facts, const Job& job) {
  const Item& item = model->item;
  const std::optional<Item>& data = model->relatives.data;
  const QString title = qt(data ? data->name + ": " + item.name : item.name);
  QString html = kHead + element("title", title) + "</head><body>\n" + element("h1", title) +
                 element("p",
                         QString("Reported by Fibra %1 on %2.")
                             .arg(qt(version()), QDate::currentDate().toString(Qt::ISODate)),
                         "muted");
  if (item.record.sweep) html += element("p", qt(item.record.sweep->reason));
  for (const std::string& warning : item.warnings) html += element("p", qt(warning), "warning");
  const Facts& options = facts.options;
  Facts result = facts.result;
  std::erase_if(result, [&](const auto& fact) {
    return std::ranges::count(options, fact.first, &Facts::value_type::first) > 0;
  });
  html += "<div class=\"facts\">" + factSection("Data", facts.data) +
          factSection("Method and options", options) +
          factSection("Result and diagnostics", result) + "</div>\n";
  html += "<div class=\"facts\">";
  for (std::size_t k = 0; k < facts.chain.size(); ++k)
    html += factSection(QString("Step %1: %2").arg(countText(k + 1), facts.chain[k].first),
                        facts.chain[k].second);
  html += "</div>\n";
  for (const Tab& tab : tabsOf(item, model->relatives)) {
    if (tab.name == "Scores" && std::ranges::all_of(model->attributes, &AttributeList::empty))
      continue;
    for (const auto& [name, caption] : kCaptions) {
      if (tab.name == name) html += figureSection(tab, caption, model, job);
    }
  }
  if (!facts.command.isEmpty()) html += section("To make it again", element("pre", facts.command));
  if (data && !data->annotations.credit.empty())
    html += element("p", "Data: " + qt(data->annotations.credit), "muted");
  return (html + "</body></html>\n").toUtf8();
}

}  // namespace fibra::gui
