#pragma once

#include <dlfcn.h>

#include <filesystem>

#include "fibra/base/error.hpp"

namespace fibra::gpu {

/// A shared library, which stays loaded until the program ends.
class Library {
 public:
  explicit Library(const std::filesystem::path& path) : handle_(dlopen(path.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw Error(dlerror());
  }

  template <class Function>
  Function* find(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw Error(dlerror());
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

}  // namespace fibra::gpu

/// The library's function of that name, with its declared type.
#define FIBRA_FIND(library, name) (library).find<decltype(name)>(#name)
