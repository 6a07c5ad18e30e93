#pragma once

#include <filesystem>

#include "fibra/base/error.hpp"
#include "fibra/base/platform/platform.hpp"

namespace fibra::gpu {

/// A shared library, which stays loaded until the program ends.
class Library {
 public:
  explicit Library(const std::filesystem::path& path) : module_(path) {}

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(module_.address(name));
  }

 private:
  platform::Module module_;
};

}  // namespace fibra::gpu

/// The library's function of that name, with its declared type.
#define FIBRA_FIND(library, name) (library).find<decltype(name)>(#name)
