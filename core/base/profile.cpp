#include "fibra/base/profile.hpp"

#include <algorithm>

namespace fibra {

TimelinePtr firstEvents(TimelinePtr timeline, std::size_t most) {
  std::vector<double> starts;
  for (const Lane& lane : timeline->lanes)
    std::ranges::transform(lane.spans, std::back_inserter(starts), &Span::start);
  if (starts.size() <= most) return timeline;
  std::ranges::nth_element(starts, starts.begin() + static_cast<std::ptrdiff_t>(most));
  const auto cut = std::make_shared<Timeline>(*timeline);
  for (Lane& lane : cut->lanes) {
    cut->droppedEvents +=
        std::erase_if(lane.spans, [&](const Span& span) { return span.start >= starts[most]; });
    lane.spans.shrink_to_fit();
  }
  return cut;
}

}  // namespace fibra
