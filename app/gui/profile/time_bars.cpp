#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/legend.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/profile/time_view.hpp"

// Two runs side by side, and a comparison: both are lists of times, drawn as bars.
namespace fibra::gui {
namespace {

struct Bar {
  QString name;
  std::vector<std::pair<double, QColor>> parts;  ///< In seconds, from the left.
  QString note;
  Facts facts;
  bool alarming = false;

  double seconds() const {
    double sum = 0;
    for (const auto& part : parts) sum += part.first;
    return sum;
  }
};

struct BarChart {
  QString heading;
  bool alarming = false;
  std::vector<LegendEntry> legend{};
  std::vector<Bar> bars{};
  std::size_t group = 1;  ///< So many bars lie close together.
};

void drawBar(Drawing& drawing, const Bar& bar, const QRectF& row, const Scale& time,
             const Frame& frame) {
  const Theme& theme = frame.theme;
  const double middle = row.center().y();
  drawing.add(
      Label{fitted(bar.name, row.left() - 22), {row.left() - 8, middle}, kLeftOf, theme.text});
  double seconds = 0;
  for (const auto& [length, colour] : bar.parts) {
    const double left = time.pixel(seconds);
    seconds += length;
    if (length > 0) {
      drawing.fill(
          {left, row.top() + 1, std::max(time.pixel(seconds) - left, 1.0), row.height() - 2},
          colour);
    }
  }
  const double left = time.pixel(seconds) + 7;
  drawing.add(Label{fitted(bar.note, frame.size.width() - left - 6),
                    {left, middle},
                    kRightOf,
                    bar.alarming ? theme.warning : theme.muted});
}

Figure figureOf(const BarChart& chart, const Frame& frame) {
  const Theme& theme = frame.theme;
  const double width = frame.size.width();
  Drawing header;
  header.add(Label{fitted(chart.heading, width - 28, TextStyle::Heading),
                   {14, 13},
                   kRightOf,
                   chart.alarming ? theme.warning : theme.text,
                   TextStyle::Heading});
  const double top = 30 + drawLegend(header, {14, 25}, width - 28, chart.legend, theme);

  double names = 0;
  double notes = 0;
  double longest = 1e-9;
  for (const Bar& bar : chart.bars) {
    names = std::max(names, textWidth(bar.name));
    if (!bar.parts.empty()) notes = std::max(notes, textWidth(bar.note));
    longest = std::max(longest, bar.seconds());
  }
  const double left = std::ceil(std::min(names + 24, 0.35 * width));
  const QRectF area(left, top, std::max(width - left - std::min(notes + 18, 0.4 * width), 20.0),
                    std::max(frame.size.height() - top - kBottomAxisHeight, 20.0));
  const Scale time{0, longest, area.left(), area.right()};
  constexpr double kGap = 5;
  const auto count = static_cast<double>(chart.bars.size());
  const double gaps = kGap * count / static_cast<double>(chart.group);
  const double height = std::clamp(std::floor((area.height() - gaps) / count), 14.0, 26.0);

  Figure figure;
  figure.extent = {0, frame.size.height() - area.height() + gaps + count * height};
  QRectF row(area.left(), area.top() - frame.scroll.y(), area.width(), height);
  for (std::size_t k = 0; k < chart.bars.size(); ++k) {
    if (row.intersects(area)) {
      drawBar(figure.drawing, chart.bars[k], row, time, frame);
      figure.probes.push_back(
          {row & area, [hit = Hit{chart.bars[k].facts, row & area}](QPointF) { return hit; }});
    }
    row.translate(0, height + ((k + 1) % chart.group == 0 ? kGap : 0));
  }
  coverMargins(figure.drawing, area, frame);
  for (Mark& mark : header.marks) figure.drawing.marks.push_back(std::move(mark));
  QRectF used = area;
  used.setBottom(std::min(area.bottom(), row.top()));
  drawTimeAxis(figure.drawing, used, time, theme);
  return figure;
}

/// All that the run did under this name, on any device.
KernelTotal totalOf(const Profile& profile, const std::string& name) {
  KernelTotal total{name};
  for (const KernelTotal& kernel : profile.kernels) {
    if (kernel.name != name) continue;
    total.calls += kernel.calls;
    total.seconds += kernel.seconds;
    total.bytes += kernel.bytes;
    total.flops += kernel.flops;
  }
  return total;
}

QString ratioText(double seconds, double others) { return numberText(seconds / others, 3) + "×"; }

void addPair(BarChart& chart, const Runs& runs, const std::array<KernelTotal, 2>& pair,
             const Theme& theme) {
  for (std::size_t k = 0; k < 2; ++k) {
    const KernelTotal& total = pair[k];
    Bar bar{k == 0 ? qt(total.name) : QString(),
            {{total.seconds, theme.series(k)}},
            total.calls > 0 ? timeText(total.seconds) : "not run",
            {{"Kernel", qt(total.name)},
             {"Run", runs[k]->title},
             {"Calls", countText(total.calls)},
             {"Time", timeText(total.seconds)}}};
    addRates(bar.facts, ratesOf(total, {}));
    if (k == 1 && total.calls > 0 && pair[0].seconds > 0)
      bar.note += " · " + ratioText(total.seconds, pair[0].seconds);
    chart.bars.push_back(std::move(bar));
  }
}

bool disagrees(const ComparedRun& run) { return run.problem.empty() && !run.agrees; }

QColor colourOf(const ComparedRun& run, const Theme& theme) {
  return theme.series((run.device == DeviceKind::Cpu ? 0 : 2) +
                      (run.precision == Precision::Float64 ? 0 : 1));
}

Bar barOf(const ComparedRun& run, bool first, const Theme& theme) {
  const QString title = qt(run.title());
  if (!run.problem.empty()) {
    return {title,
            {},
            "Did not run: " + qt(run.problem),
            {{"Run", title}, {"Problem", qt(run.problem)}}};
  }
  const QString difference = numberText(run.difference, 2);
  const QString verdict = first        ? "the reference"
                          : run.agrees ? "agrees"
                                       : "differs by " + difference;
  return {title,
          {{run.computeSeconds, colourOf(run, theme)}, {run.prepareSeconds, theme.rule}},
          QString("%1 + %2 · %3")
              .arg(timeText(run.computeSeconds), timeText(run.prepareSeconds), verdict),
          {{"Run", title},
           {"Computing", timeText(run.computeSeconds)},
           {"Preparing", timeText(run.prepareSeconds)},
           {"Relative difference", difference}},
          !run.agrees};
}

class StillView : public View {
 public:
  explicit StillView(std::function<Figure(const Frame&)> figure)
      : View({}, {}), figure_(std::move(figure)) {}
  Figure figure(const Frame& frame) const override { return figure_(frame); }

 private:
  std::function<Figure(const Frame&)> figure_;
};

}  // namespace

Figure sideBySideFigure(const Runs& runs, const Frame& frame) {
  if (runs.size() < 2) return messageFigure(frame, "Choose a second run under “Beside”.");
  const double first = runs[0]->profile.seconds;
  const double second = runs[1]->profile.seconds;
  BarChart chart{.heading = first > 0 ? QString("The second run takes %1 the time of the first.")
                                            .arg(ratioText(second, first))
                                      : QString(),
                 .group = 2};
  for (std::size_t k = 0; k < 2; ++k) {
    chart.legend.push_back(
        {runs[k]->title + " · " + summaryOf(runs[k]->profile), frame.theme.series(k)});
  }
  if (const QString note = noteOnProcesses(runs); !note.isEmpty())
    chart.legend.push_back({note, frame.theme.page});
  addPair(chart, runs, {{{"whole job", 1, first}, {"whole job", 1, second}}}, frame.theme);
  for (const std::string& name : kernelNames(runs, true)) {
    addPair(chart, runs, {totalOf(runs[0]->profile, name), totalOf(runs[1]->profile, name)},
            frame.theme);
  }
  return figureOf(chart, frame);
}

QString verdictOf(const std::vector<ComparedRun>& runs) {
  const auto ran = std::ranges::count(runs, std::string(), &ComparedRun::problem);
  const auto wrong = std::ranges::count_if(runs, disagrees);
  if (wrong > 0) {
    return QString("The results do not agree: %1 of %2 %3 by more than rounding.")
        .arg(countText(wrong), countText(ran), wrong == 1 ? "differs" : "differ");
  }
  if (ran < 2) return "Only one run was possible, so there is nothing to compare it with.";
  return QString("All %1 results agree, within the rounding of their precision.").arg(ran);
}

Figure comparisonFigure(const std::vector<ComparedRun>& runs, const Frame& frame) {
  BarChart chart{verdictOf(runs), std::ranges::any_of(runs, disagrees)};
  for (const ComparedRun& run : runs) {
    chart.bars.push_back(barOf(run, chart.bars.empty(), frame.theme));
    const QColor colour = colourOf(run, frame.theme);
    if (!run.problem.empty() || std::ranges::count(chart.legend, colour, &LegendEntry::colour) > 0)
      continue;
    chart.legend.push_back({QString("computing: %1, %2")
                                .arg(run.device == DeviceKind::Cpu ? "CPU" : "GPU",
                                     run.precision == Precision::Float64 ? "FP64" : "FP32"),
                            colour});
  }
  chart.legend.push_back({"preparing", frame.theme.rule});
  return figureOf(chart, frame);
}

std::unique_ptr<View> makeStillView(std::function<Figure(const Frame&)> figure) {
  return std::make_unique<StillView>(std::move(figure));
}

}  // namespace fibra::gui
