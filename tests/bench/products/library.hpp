#pragma once

#include <dlfcn.h>

#include <string>

#include "fibra/base/error.hpp"

namespace fibra::bench {

/// A peer's shared library. It is never closed, because its threads outlive any call.
class Library {
 public:
  explicit Library(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw Error(dlerror());  // NOLINT(concurrency-mt-unsafe)
  }

  template <class T>
  T& symbol(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Error(std::string("The library has no ") + name + ".");
    return *reinterpret_cast<T*>(address);
  }

  /// The arguments must have exactly the types of the function's parameters.
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    symbol<void(Arguments...)>(name)(arguments...);
  }

  /// The same, for a function that returns 0 on success.
  template <class... Arguments>
  void check(const char* name, Arguments... arguments) const {
    if (const int status = symbol<int(Arguments...)>(name)(arguments...); status != 0) {
      throw Error(std::string(name) + " failed with status " + std::to_string(status) + ".");
    }
  }

 private:
  void* handle_;
};

}  // namespace fibra::bench
