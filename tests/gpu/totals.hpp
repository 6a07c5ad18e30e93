#pragma once

#include <map>

#include "fibra/base/trace.hpp"

namespace fibra::testing {

inline std::map<std::string, KernelTotal> totalsOf(const Trace& trace) {
  std::map<std::string, KernelTotal> totals;
  for (const KernelTotal& total : trace.totals()) totals[total.name] = total;
  return totals;
}

}  // namespace fibra::testing
