#pragma once

#include <string>

#include "../../../app/gpu_check/library.hpp"

namespace fibra::bench {

/// A peer's shared library, called without its headers.
class Library : public gpu::Library {
 public:
  using gpu::Library::Library;

  /// The arguments must have exactly the types of the function's parameters.
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    find<void(Arguments...)>(name)(arguments...);
  }

  /// Calls a function, and throws unless it returns 0.
  template <class... Arguments>
  void check(const char* name, Arguments... arguments) const {
    if (const int status = find<int(Arguments...)>(name)(arguments...); status != 0) {
      throw Error(std::string(name) + " failed with status " + std::to_string(status) + ".");
    }
  }
};

}  // namespace fibra::bench
