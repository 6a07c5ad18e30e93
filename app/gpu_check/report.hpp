#pragma once

#include <fstream>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <variant>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/gpu_check/check.hpp"
#include "fibra/gpu_check/options.hpp"

namespace fibra::gpu {

using Json = nlohmann::ordered_json;

void print(const std::string& line);

/// Ends a case as skipped, not as failed.
class Skipped : public Error {
 public:
  using Error::Error;
};

/// A value, and how a table shows it.
struct Cell {
  std::string text;
  std::variant<std::monostate, std::string, std::uint64_t, double> value;

  Cell() = default;
  Cell(const std::string& words) : text(words), value(words) {}
  Cell(const char* words) : Cell(std::string(words)) {}
  static Cell count(std::uint64_t count);
};

/// What the parts of fibra-gpu-check share: options, outcomes, the clock and the file of JSON.
class Report {
 public:
  Report(Options options, Times times);

  const Options& options() const { return options_; }
  bool quick() const { return options_.quick; }
  Times times() const { return times_; }
  double secondsLeft() const { return options_.seconds - clock_.seconds(); }
  std::size_t passes() const { return passes_; }
  std::size_t failures() const { return failures_; }

  /// Whether the filters let a case of that name run.
  bool wants(const std::string& name) const;
  /// Runs a case that is wanted, and notes how it ended.
  void attempt(const std::string& name, const std::function<void()>& action);
  /// Attempts a case that cannot be cut short: it is skipped if little time is left.
  void attemptInTime(const std::string& name, const std::function<void()>& action);
  /// For what leads to cases, such as making their input: never filtered, and no pass by itself.
  void prepare(const std::string& name, const std::function<void()>& action);
  void skip(const std::string& name, const std::string& reason);
  bool inTime() const;

  /// At once, so that a later crash loses nothing.
  void record(const Json& row);

  /// For a time, or what follows from one. The emulator's are left out.
  Cell figure(double value, int decimals) const;
  Cell measured(const std::string& text) const;

 private:
  Options options_;
  Times times_;
  Stopwatch clock_;
  std::ofstream json_;
  std::size_t passes_ = 0;
  std::size_t failures_ = 0;
};

/// Rows that are both printed and recorded.
class Table {
 public:
  struct Column {
    const char* title;
    const char* key;
    int width;  ///< Below zero to align left.
  };

  Table(Report& report, std::string name, std::vector<Column> columns);

  void add(const std::vector<Cell>& cells);
  /// Without a record. The titles come before the first row.
  void show(const std::vector<Cell>& cells);

 private:
  void printLine(const std::vector<Cell>& cells) const;

  Report& report_;
  std::string name_;
  std::vector<Column> columns_;
  bool titled_ = false;
};

}  // namespace fibra::gpu
