#include "fibra/base/format.hpp"
#include "fibra/gui/profile/bar_chart.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/views/list_view.hpp"
#include "fibra/records/bench_run.hpp"

namespace fibra::gui {
namespace {

/// With what tells the run from the others.
QString nameOf(const BenchedRun& run, const BenchRun& bench) {
  QStringList parts;
  const auto add = [&](auto member, const QString& text) {
    if (std::ranges::any_of(bench.runs,
                            [&](const BenchedRun& other) { return other.*member != run.*member; }))
      parts << text;
  };
  add(&BenchedRun::input, qt(run.input));
  add(&BenchedRun::width, "width " + countText(run.width.value_or(0)));
  add(&BenchedRun::threads, qt(formatCount(run.threads, "thread", "threads")));
  add(&BenchedRun::variant, qt(run.variant));
  return parts.isEmpty() ? qt(run.title()) : parts.join(" · ");
}

Bar barOf(const BenchedRun& run, const BenchRun& bench, const QColor& colour) {
  Bar bar{nameOf(run, bench),
          {},
          "Did not run: " + qt(run.problem),
          {{"Input", qt(run.input)}, {"Run", qt(run.title())}}};
  if (!run.problem.empty()) return bar;
  const double speedUp = bench.speedUp(run).value_or(0);
  bar.parts = {{speedUp, colour}};
  bar.note = QString("%1× · %2").arg(QString::number(speedUp, 'f', 2), timeText(run.seconds));
  if (run.spread) bar.note += " ± " + percentText(*run.spread / 2, 0);
  if (!run.agrees) bar.note += " · differs by " + numberText(run.difference, 2);
  bar.alarming = !run.agrees;
  bar.facts.emplace_back("Computing", timeText(run.seconds));
  bar.facts.emplace_back("Preparing", timeText(run.prepareSeconds));
  bar.facts.emplace_back("Relative difference", numberText(run.difference, 2));
  if (const std::optional runs = bench.paysAfter(run))
    bar.facts.emplace_back("Pays after", numberText(*runs) + " runs");
  return bar;
}

class SpeedUpsView : public View {
 public:
  using View::View;

  Figure figure(const Frame& frame) const override {
    const BenchRun& bench = *subject()->item.record.bench;
    if (bench.runs.empty()) return messageFigure(frame, "It has no runs.");
    BarChart chart{.heading = qt(bench.verdict()),
                   .axis = "speed-up over the first run of the same data and width",
                   .group = 0};
    for (const BenchedRun& run : bench.runs) {
      const QColor colour = frame.theme.series((run.onGpu ? 2 : 0) + (run.singlePrecision ? 1 : 0));
      chart.alarming =
          chart.bars.emplace_back(barOf(run, bench, colour)).alarming || chart.alarming;
      chart.group += run.family == bench.runs[0].family && run.width == bench.runs[0].width ? 1 : 0;
      if (std::ranges::count(chart.legend, colour, &LegendEntry::colour) == 0)
        chart.legend.push_back({qt(run.title()).section(", ", 0, 1), colour});
    }
    return barFigure(chart, frame);
  }
};

class RunsView : public ListView {
 public:
  using ListView::ListView;

  QString hint() const override { return "Each run’s kernels are in the Profile, under “Run”."; }

  Task prepare(const Frame& /*frame*/) override {
    return listTask({true}, [bench = subject()->item.record.bench](const Job& /*job*/) {
      return bench->table();
    });
  }
};

}  // namespace

std::unique_ptr<View> makeSpeedUpsView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<SpeedUpsView>(std::move(subject), std::move(state));
}

std::unique_ptr<View> makeRunsView(SubjectPtr subject, QJsonObject state) {
  return std::make_unique<RunsView>(std::move(subject), std::move(state));
}

}  // namespace fibra::gui
