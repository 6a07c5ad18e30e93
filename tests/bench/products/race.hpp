#pragma once

#include "contender.hpp"

namespace fibra::bench {

struct Timing {
  std::string program;
  double seconds = 0;  ///< The median of the rounds, for the program's fastest way.
  double spread = 0;   ///< Half their range, over the median.
};

/// Checks that all agree with the first, then times them in turns. One timing for each program.
std::vector<Timing> race(const Contenders& contenders, int rounds);

/// A table of races, whose first contender is Fibra.
class Table {
 public:
  Table(std::string title, std::vector<std::string> moreHeadings);

  /// `floor` is the least time that the machine's ceilings allow.
  void add(const std::string& input, double floor, const std::vector<Timing>& timings,
           const std::vector<std::string>& more = {});
  void print() const;

 private:
  std::string title_;
  std::vector<std::string> moreHeadings_;
  std::vector<std::vector<std::string>> rows_;
  std::vector<double> ratios_;
};

}  // namespace fibra::bench
