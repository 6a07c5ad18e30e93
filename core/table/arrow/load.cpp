#include <dlfcn.h>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/table/arrow/module.hpp"

namespace fibra::table {

const ArrowModule& arrowModule() {
  static const ArrowModule* const module = [] {
    void* library = dlopen(FIBRA_ARROW_MODULE, RTLD_LAZY | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "fibraArrowModule") : nullptr;
    if (entry == nullptr) {
      // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message for each thread.
      throw Error(formatted("Tables cannot be read, as a part of Fibra is missing: {}", dlerror()));
    }
    return reinterpret_cast<const ArrowModule* (*)()>(entry)();
  }();
  return *module;
}

}  // namespace fibra::table
