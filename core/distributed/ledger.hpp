#pragma once

#include "fibra/base/trace.hpp"
#include "fibra/distributed/team.hpp"
#include "fibra/records/cluster_run.hpp"

namespace fibra::distributed {

enum class Step {
  Read,
  Deal,
  Plan,
  Prepare,
  Collect,
  Get,
  Send,
  Exchange,
  Wait,
  Spmm,
  Spgemm,
  Add,
  Mttkrp,
  Update
};

/// What all processes did. Only the root's is filled in.
struct Record {
  ClusterRun run;
  TimelinePtr timeline;
  double prepareSeconds = 0;
  double computeSeconds = 0;  ///< From when all were ready until all were done.
};

/// One process's account of its time and its traffic.
class Ledger {
 public:
  /// Times its own lifetime. Unless it is given bytes, it has those that moved meanwhile.
  class Scope {
   public:
    Scope(Ledger& ledger, Step step, std::uint64_t bytes = 0, std::uint64_t flops = 0);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Ledger& ledger_;
    Span span_;
    std::uint64_t movedBefore_;
  };

  /// All call it, so that their clocks start together.
  explicit Ledger(const Team& team);

  /// All call these two, between which traffic and time count as the computation's.
  void beginComputing();
  void endComputing();

  /// One of the two is this process, and the other does not count the same bytes.
  void moved(int from, int to, std::uint64_t bytes);
  /// Counts bytes that deal out operands or collect results, whenever they move.
  void movedForSetup(std::uint64_t bytes) { totals_.setupBytes += bytes; }
  void countProduct(bool stolen);

  /// All call it.
  Record close(const std::string& device);

 private:
  struct Totals {
    double compute = 0;
    double transfer = 0;
    double wait = 0;
    std::uint64_t products = 0;
    std::uint64_t stolen = 0;
    std::uint64_t peakBytes = 0;
    std::uint64_t setupBytes = 0;
    std::uint64_t droppedSpans = 0;
  };

  void keep(const Span& span);

  const Team& team_;
  Stopwatch clock_;
  bool computing_ = false;
  Record record_;
  Totals totals_;
  std::vector<Span> spans_;
  Counts received_;
  Counts sent_;
  std::uint64_t moved_ = 0;
};

}  // namespace fibra::distributed
