#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fibra/base/profile.hpp"

/// What a user's earlier runs found out about GPUs. It is a cache: a file that cannot be read or
/// written costs only the time to find out again.
namespace fibra {

/// A card that has passed its self-test.
struct CardRecord {
  std::string identity;  ///< The card, its driver and Fibra's version.
  std::uint64_t memoryBytes = 0;
  std::optional<Ceilings> ceilings{};
};

std::vector<CardRecord> readCardRecords(const std::filesystem::path& file);
void writeCardRecords(const std::filesystem::path& file, const std::vector<CardRecord>& records);

}  // namespace fibra
