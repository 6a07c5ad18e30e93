#pragma once

#include <nlohmann/json.hpp>

#include "fibra/gpu_check/report.hpp"

namespace fibra::gpu {

using Words = std::vector<std::string>;

struct CliRun {
  double seconds = 0;  ///< From the start of the process to its end.
  Json result;
};

/// Runs fibra-cli as a user would, with a cache and a folder for inputs that go with the object.
/// This process leaves the GPU alone meanwhile: an open context would shorten their start.
class Cli {
 public:
  explicit Cli(Report& report);
  ~Cli();
  Cli(const Cli&) = delete;
  Cli& operator=(const Cli&) = delete;

  const std::filesystem::path& folder() const { return folder_; }

  /// Adds --json. Throws `Skipped` if the part's time runs out, and an `Error` if the program fails
  /// or takes longer than `hungAfter` seconds.
  CliRun run(const Words& arguments, double hungAfter) const;
  /// Removes what fibra-cli remembers of the card.
  void forget() const;
  /// Records the devices, and a skip or a failure if no GPU can be used. Fibra then remembers it.
  bool findGpu();

 private:
  Report& report_;
  std::filesystem::path folder_;
};

}  // namespace fibra::gpu
