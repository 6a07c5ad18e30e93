#include "fibra/operations/files/input_files.hpp"

#include "fibra/base/formatted.hpp"
#include "fibra/io/companions.hpp"
#include "fibra/operations/parameter.hpp"
#include "fibra/project/source_paths.hpp"

namespace fibra {

namespace fs = std::filesystem;

bool isSameFile(const fs::path& first, const fs::path& second) {
  std::error_code unreachable;
  if (fs::equivalent(first, second, unreachable)) return true;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, unreachable), unreachable);
  };
  return !resolved(first).empty() && resolved(first) == resolved(second);
}

void checkSpares(const fs::path& output, std::span<const fs::path> inputs) {
  std::error_code unreachable;
  std::vector<fs::path> replaced = io::filesReplacedWith(output);
  std::erase_if(replaced, [&](const fs::path& file) { return !fs::exists(file, unreachable); });
  if (replaced.empty()) return;
  for (const fs::path& input : inputs) {
    for (const fs::path& read : io::filesReadWith(input)) {
      for (const fs::path& written : replaced) {
        if (!fs::equivalent(read, written, unreachable)) continue;
        throw UsageError(
            formatted("Writing {} would overwrite {}, which is an input. Choose another name.",
                      output.string(), read.string()));
      }
    }
  }
}

void checkSpares(const fs::path& output, const Project& project) {
  for (const Item& item : project.items()) checkSpares(output, sourcesOf(item));
}

}  // namespace fibra
