#pragma once

#include <string>

#include "fibra/base/profile.hpp"

/// A profile as the text of a file for other programs.
namespace fibra {

/// A line for each kernel, with its totals and rates.
std::string profileCsv(const Profile& profile);
/// A line for each event.
std::string timelineCsv(const Timeline& timeline);
/// Chrome's trace format, which Perfetto opens: a track for each lane, and counters of memory.
std::string chromeTrace(const Timeline& timeline);

}  // namespace fibra
