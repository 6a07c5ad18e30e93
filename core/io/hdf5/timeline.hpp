#pragma once

#include "fibra/base/profile.hpp"
#include "fibra/io/hdf5/file.hpp"

namespace fibra::io {

void writeTimelineGroup(Hdf5File& file, const std::string& group, const Timeline& timeline,
                        const Job& job);
TimelinePtr readTimelineGroup(const Hdf5File& file, const std::string& group);
/// Without decoding it.
void copyTimelineGroup(Hdf5File& file, const std::string& group, const Hdf5File& source,
                       const std::string& from);

}  // namespace fibra::io
