#pragma once

#include <cstdint>
#include <filesystem>

namespace fibra::platform {

/// The bytes that this process can take before Linux kills or throttles it at the limit of its
/// control group, or of any above that. `root` holds proc/ and sys/.
std::uint64_t roomInControlGroups(const std::filesystem::path& root);

}  // namespace fibra::platform
