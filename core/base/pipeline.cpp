#include "fibra/base/pipeline.hpp"

#include <tbb/parallel_pipeline.h>

namespace fibra {

void runStages(std::size_t slots, const std::function<bool(std::size_t)>& read,
               const std::function<void(std::size_t)>& process,
               const std::function<void(std::size_t)>& collect) {
  // Slots leave the pipeline in the order they enter it, so they can be reused in turn.
  std::size_t started = 0;
  const auto first = [&](tbb::flow_control& flow) {
    const std::size_t slot = started++ % slots;
    if (!read(slot)) flow.stop();
    return slot;
  };
  const auto middle = [&](std::size_t slot) {
    process(slot);
    return slot;
  };
  constexpr auto kInOrder = tbb::filter_mode::serial_in_order;
  tbb::parallel_pipeline(
      slots, tbb::make_filter<void, std::size_t>(kInOrder, first) &
                 tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, middle) &
                 tbb::make_filter<std::size_t, void>(kInOrder, collect));
}

}  // namespace fibra
