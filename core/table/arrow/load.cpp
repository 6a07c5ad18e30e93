#include <future>
#include <thread>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/table/arrow/module.hpp"

namespace fibra::table {
namespace {

const ArrowModule* load() {
  try {
    void* entry = platform::Module(FIBRA_ARROW_MODULE).address("fibraArrowModule");
    return reinterpret_cast<const ArrowModule* (*)()>(entry)();
  } catch (const Error& error) {
    throw Error(
        formatted("Tables cannot be read, as a part of Fibra is missing or there is not enough "
                  "memory for it: {}",
                  error.what()));
  }
}

}  // namespace

const ArrowModule& arrowModule() {
  // Arrow's allocator takes the thread that loads it for the main one, and crashes in new threads
  // once that has ended. So it is loaded on a thread that never ends.
  static const ArrowModule* const module = [] {
    std::packaged_task loading(load);
    auto loaded = loading.get_future();
    std::thread([loading = std::move(loading)]() mutable {
      loading();
      while (true) std::this_thread::sleep_for(std::chrono::hours(24));
    }).detach();
    return loaded.get();  // After a failure, the next call tries again.
  }();
  return *module;
}

}  // namespace fibra::table
