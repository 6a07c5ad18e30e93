#include <algorithm>
#include <cmath>

#include "fibra/gui/plots/legend.hpp"
#include "fibra/gui/profile/bar_chart.hpp"
#include "fibra/gui/profile/profile_views.hpp"
#include "fibra/gui/profile/time_view.hpp"

namespace fibra::gui {
namespace {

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
  return barFigure(chart, frame);
}

std::unique_ptr<View> makeStillView(std::function<Figure(const Frame&)> figure) {
  return std::make_unique<StillView>(std::move(figure));
}

}  // namespace fibra::gui
