#pragma once

#include <filesystem>
#include <span>

#include "fibra/project/project.hpp"

/// No output may take the place of what it was made from.
namespace fibra {

/// Whether two names lead to one file, also through links. It need not exist yet.
bool isSameFile(const std::filesystem::path& first, const std::filesystem::path& second);

/// Throws `UsageError` if writing `output`, with the files that go beside it, would replace one of
/// `inputs` or a file that is read with one.
void checkSpares(const std::filesystem::path& output,
                 std::span<const std::filesystem::path> inputs);

/// Throws if `output` would replace one of the files that the project's items were made from.
void checkSpares(const std::filesystem::path& output, const Project& project);

}  // namespace fibra
