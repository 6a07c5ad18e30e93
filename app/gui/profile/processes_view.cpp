#include <algorithm>
#include <array>
#include <cmath>

#include "fibra/gui/plots/legend.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/profile/time_view.hpp"
#include "fibra/gui/profile/traffic_map.hpp"

// The traffic at the left stays in place. At the right, a row for each process scrolls.
namespace fibra::gui {
namespace {

constexpr double kNameWidth = 80;
constexpr std::array kParts{"Computing", "Transferring", "Waiting"};
/// Where the columns of numbers end, from the bars' end.
constexpr std::array kColumnEnds{58.0, 132.0, 218.0};

std::array<double, 3> secondsOf(const ProcessRun& process) {
  return {process.computeSeconds, process.transferSeconds, process.waitSeconds};
}

QColor colourOf(std::size_t part, const Theme& theme) {
  return std::array{theme.series(0), theme.series(1), theme.quiet}[part];
}

QString nameOf(std::size_t process) { return QString("Process %1").arg(process + 1); }

class ProcessesView : public View {
 public:
  explicit ProcessesView(std::shared_ptr<const ClusterRun> run)
      : View({}, {}), run_(std::move(run)), traffic_(*run_) {}

  Figure figure(const Frame& frame) const override {
    const Theme& theme = frame.theme;
    const double width = frame.size.width();
    const QRectF map(0, 10,
                     std::min(frame.size.height() - 10 - kBottomAxisHeight + TrafficMap::kMargins,
                              std::floor(0.38 * width)),
                     frame.size.height() - 10);
    const double left = map.right() + kNameWidth;
    QRectF bars(left, 0, std::max(width - left - kColumnEnds.back() - 14, 20.0), 0);
    Drawing headings;
    bars.moveTop(drawHeadings(headings, bars, theme) + 9);
    const double height = std::max(frame.size.height() - bars.top() - kBottomAxisHeight, 20.0);
    bars.setHeight(height);
    const auto count = static_cast<double>(run_->processes.size());
    const double rowHeight = std::clamp(std::floor(height / count), 15.0, 34.0);
    const Scale time{0, longest(), bars.left(), bars.right()};

    Figure figure;
    figure.extent = {0, frame.size.height() - height + count * rowHeight};
    QRectF row(bars.left(), bars.top() - frame.scroll.y(), bars.width(), rowHeight);
    for (std::size_t k = 0; k < run_->processes.size(); ++k, row.translate(0, rowHeight)) {
      if (!row.intersects(bars)) continue;
      drawRow(figure.drawing, k, row, time, theme);
      const QRectF band = (row & bars).adjusted(-kNameWidth, 0, kColumnEnds.back() + 4, 0);
      figure.probes.push_back({band, [hit = Hit{factsOf(k), band}](QPointF) { return hit; }});
    }
    coverMargins(figure.drawing, bars, frame);
    for (Mark& mark : headings.marks) figure.drawing.marks.push_back(std::move(mark));
    QRectF used = bars;
    used.setBottom(std::min(bars.bottom(), row.top()));
    drawTimeAxis(figure.drawing, used, time, theme);
    traffic_.addTo(figure, map, theme);
    return figure;
  }

  Numbers numbers(const Frame& /*frame*/) const override {
    Numbers table{{"Process", "Host", "Computing seconds", "Transferring seconds",
                   "Waiting seconds", "Products", "Stolen", "Peak bytes"},
                  {}};
    for (std::size_t k = 0; k < run_->processes.size(); ++k) {
      const ProcessRun& process = run_->processes[k];
      table.headings << QString("Bytes to process %1").arg(k + 1);
      Numbers::Row row{static_cast<double>(k + 1), qt(process.host)};
      for (const double seconds : secondsOf(process)) row.emplace_back(seconds);
      for (const std::uint64_t count : {process.products, process.stolen, process.peakBytes})
        row.emplace_back(static_cast<double>(count));
      for (const std::uint64_t bytes : run_->bytes[k]) row.emplace_back(static_cast<double>(bytes));
      table.rows.push_back(std::move(row));
    }
    return table;
  }

 private:
  double longest() const {
    double seconds = 1e-9;
    for (const ProcessRun& each : run_->processes)
      seconds = std::max(seconds, each.computeSeconds + each.transferSeconds + each.waitSeconds);
    return seconds;
  }

  /// The columns' headings, with one process's values. A fit has no tiles to steal.
  Facts columnsOf(const ProcessRun& process) const {
    const bool fit = run_->schedule.empty();
    return {{fit ? "MTTKRPs" : "Products", countText(process.products)},
            {"Stolen tiles", fit ? "–" : countText(process.stolen)},
            {"Peak memory", qt(formatBytes(process.peakBytes))}};
  }

  Facts factsOf(std::size_t number) const {
    const ProcessRun& process = run_->processes[number];
    Facts facts{{nameOf(number), qt(process.host)}, {"Device", qt(process.device)}};
    for (std::size_t part = 0; part < kParts.size(); ++part)
      facts.emplace_back(kParts[part], timeText(secondsOf(process)[part]));
    for (const auto& column : columnsOf(process)) facts.push_back(column);
    return facts;
  }

  /// Returns their height.
  double drawHeadings(Drawing& drawing, const QRectF& bars, const Theme& theme) const {
    std::vector<LegendEntry> legend;
    legend.reserve(kParts.size());
    for (const char* name : kParts)
      legend.push_back({QString(name).toLower(), colourOf(legend.size(), theme)});
    const Facts columns = columnsOf({});
    for (std::size_t k = 0; k < columns.size(); ++k)
      drawing.add(
          Label{columns[k].first, {bars.right() + kColumnEnds[k], 12}, kLeftOf, theme.text});
    return drawLegend(drawing, {bars.left() - kNameWidth + 4, 4}, bars.width() + kNameWidth, legend,
                      theme);
  }

  void drawRow(Drawing& drawing, std::size_t number, const QRectF& row, const Scale& time,
               const Theme& theme) const {
    const ProcessRun& process = run_->processes[number];
    const double middle = row.center().y();
    drawing.add(
        Label{nameOf(number), {row.left() - kNameWidth + 4, middle}, kRightOf, theme.muted});
    double before = 0;
    for (std::size_t part = 0; part < kParts.size(); ++part) {
      const double seconds = secondsOf(process)[part];
      drawing.fill({QPointF(time.pixel(before), row.top() + 2),
                    QPointF(time.pixel(before + seconds), row.bottom() - 2)},
                   colourOf(part, theme));
      before += seconds;
    }
    const Facts columns = columnsOf(process);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      drawing.add(
          Label{columns[k].second, {row.right() + kColumnEnds[k], middle}, kLeftOf, theme.muted});
    }
  }

  std::shared_ptr<const ClusterRun> run_;
  TrafficMap traffic_;
};

}  // namespace

std::unique_ptr<View> makeProcessesView(std::shared_ptr<const ClusterRun> run) {
  if (run) return std::make_unique<ProcessesView>(std::move(run));
  return makeStillView(
      [](const Frame& frame) { return messageFigure(frame, "This run had only one process."); });
}

}  // namespace fibra::gui
