// Times the 3-D view's picture of 100 million entries, and its frames.

#include <QGuiApplication>
#include <iostream>

#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/gui/views/view.hpp"

using namespace fibra;
using namespace fibra::gui;

namespace {

/// Low indices of the last two modes are the more frequent. Nearly every bin has entries.
TensorPtr skewedTensor() {
  constexpr std::size_t kEntries = 100'000'000;
  constexpr Index kLength = 50'000;
  Coordinates entries(3);
  Random random(1);
  const auto skewed = [&] { return static_cast<Index>(kLength * std::pow(random.uniform(), 2)); };
  for (std::size_t e = 0; e < kEntries; ++e)
    entries.add(std::array{static_cast<Index>(e / (kEntries / kLength)), skewed(), skewed()}, 1);
  return std::make_shared<const SparseTensor>(unlabelledModes(Shape(3, kLength)),
                                              std::move(entries));
}

void time(const char* step, const std::function<void()>& work) {
  const Stopwatch watch;
  work();
  std::cout << formatted("| {} | {:.3f} |\n", step, watch.seconds());
}

}  // namespace

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QGuiApplication application(argc, argv);
  const auto view = makeCloudView(Subject::load(makeDataItem("data", skewedTensor())));
  Frame frame{{780, 500}, Theme::of(false)};
  std::cout << "| Step | Seconds |\n|---|---|\n";
  time("First picture, with its orders", [&] { view->prepare(frame)({})(); });
  view->choose("box 1 to", 99);
  time("Built again", [&] { view->prepare(frame)({})(); });
  time("A frame at rest", [&] { view->figure(frame); });
  frame.moving = true;
  time("A frame while dragging", [&] { view->figure(frame); });
}
