#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fibra/project/item.hpp"

namespace fibra {

/// Writes an item, and returns warnings.
enum class Content { Data, Cp, Tucker };
Content contentOf(const Item& item);

using ItemWriter = std::vector<std::string> (*)(const Item&, const std::filesystem::path&,
                                                const Job&);

/// The writer that the file's name picks. Throws `UsageError` if there is none.
ItemWriter writerFor(const std::filesystem::path& path, Content content);

}  // namespace fibra
