#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "fibra/operations/describe/fact_writer.hpp"
#include "fibra/python/node.hpp"

/// The compiled half of the package, `fibra._engine`. fibra/_engine.pyi lists what it gives.
namespace fibra::python {

namespace nb = nanobind;

/// A job that another thread can watch and stop.
class Watched {
 public:
  Job job();
  void stop() { source_.request_stop(); }
  Progress progress() const;

 private:
  std::stop_source source_;
  mutable std::mutex mutex_;
  Progress progress_;
};

template <class Step>
auto withoutGil(const Step& step) {
  const nb::gil_scoped_release released;
  return step();
}

template <class T>
using Array = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

/// A NumPy array that cannot be written to, and that keeps `owner` alive.
template <class T>
nb::object viewOf(const T* values, const std::vector<std::size_t>& shape,
                  std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule keeper(new Owner(std::move(owner)),
                           [](void* held) noexcept { delete static_cast<Owner*>(held); });
  return nb::ndarray<nb::numpy, const T>(values, shape.size(), shape.data(), keeper).cast();
}

/// The facts that have keys, as one JSON object.
std::string jsonOf(const Report& report);

void bindItems(nb::module_& module);
void bindArrays(nb::module_& module);
void bindTables(nb::module_& module);
void bindProjects(nb::module_& module);
void bindOperations(nb::module_& module);

}  // namespace fibra::python
