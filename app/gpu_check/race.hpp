#pragma once

#include <map>
#include <optional>

#include "fibra/gpu/products/conveyor.hpp"
#include "fibra/gpu_check/measure.hpp"
#include "fibra/gpu_check/peers.hpp"
#include "fibra/gpu_check/report.hpp"

namespace fibra::gpu {

/// One row of the table of products.
struct Heat {
  std::string input;
  std::string product;
  Kernel kernel;
  std::size_t width;  ///< 0 for an SpGEMM.
  bool single;
  double leastBytes;  ///< Each operand and the result once.

  std::function<void()> cpu;  ///< The same product on the CPU back end.
  /// Computes Fibra's product, and returns the seconds that count.
  std::function<double()> fibra;
  /// The difference of Fibra's result from the CPU's.
  std::function<double()> fibraError;
  std::vector<Algorithm> peers;
  std::function<double()> peerError;  ///< The same, after any of them. It clears the result.
};

/// Checks and times Fibra's products beside those of NVIDIA's libraries, on one stream.
class Race {
 public:
  /// Without a folder in the options the libraries are not loaded. An empty one leaves the search
  /// to the loader.
  Race(Report& report, double bandwidth);

  const std::vector<Precision>& precisions() const { return report_.options().precisions; }
  Conveyor& conveyor() { return conveyor_; }
  Stream& stream() { return conveyor_.streams().main; }
  const std::optional<Cusparse>& cusparse() const { return cusparse_; }
  const std::optional<Cublas>& cublas() const { return cublas_; }

  /// Gives a function that returns the mean seconds of a few milliseconds' worth of runs.
  std::function<double()> timerOf(Algorithm::Enqueue enqueue);

  /// Throws if Fibra's result is wrong. A library's algorithm that refuses or errs is left out.
  void run(const Heat& heat);
  void printAims();

 private:
  struct Runner {
    std::string name;
    std::function<double()> seconds;
    Samples samples{};
  };

  std::vector<Runner> checkedRunners(const Heat& heat);

  Report& report_;
  Table table_;
  double bandwidth_;
  Conveyor conveyor_;
  std::optional<Cusparse> cusparse_;
  std::optional<Cublas> cublas_;
  std::map<Kernel, std::vector<double>> speedUps_;
  std::map<Kernel, std::vector<double>> bandwidthShares_;
};

}  // namespace fibra::gpu
