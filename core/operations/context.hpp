#pragma once

#include <filesystem>
#include <span>

#include "fibra/operations/devices/devices.hpp"
#include "fibra/records/fit_run.hpp"

namespace fibra {

namespace expression {
class Lineage;
}

/// How the processes of a call with `processes` are started.
struct Launch {
  /// For a program that is one of the processes already: runs the job that lies in a folder.
  /// Unless it is set, mpirun starts them.
  std::function<void(const std::filesystem::path& folder, const Job& job)> run{};
  bool otherHosts = false;  ///< With `run`: not all are on this computer.
  bool keepsResult = true;  ///< Otherwise a product's item has its facts and modes, but no values.
};

/// Where a call runs, and who watches it.
struct Context {
  const Devices& devices;
  Job job{};
  FitObserver onIteration{};
  Launch launch{};
  expression::Lineage* lineage = nullptr;  ///< Keeps expressions' steps from one call to the next.
};

}  // namespace fibra
