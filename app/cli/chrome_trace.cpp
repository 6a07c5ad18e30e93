#include "fibra/cli/chrome_trace.hpp"

#include "fibra/io/profile_files.hpp"

namespace fibra::cli {

std::string chromeTrace(const Trace& trace) { return fibra::chromeTrace(trace.timeline()); }

}  // namespace fibra::cli
