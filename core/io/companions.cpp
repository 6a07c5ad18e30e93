#include "fibra/io/companions.hpp"

#include <algorithm>

#include "fibra/io/formats.hpp"
#include "fibra/io/labels/label_files.hpp"
#include "fibra/io/labels/tenx_labels.hpp"

namespace fibra::io {

namespace fs = std::filesystem;

std::vector<fs::path> filesReadWith(const fs::path& file) {
  std::vector<fs::path> files = isSplattModel(file) ? splattFiles(file) : std::vector{file};
  std::ranges::copy(labelFilesFor(files.front()), std::back_inserter(files));
  std::ranges::copy(tenXLabelFiles(file), std::back_inserter(files));
  return files;
}

std::vector<fs::path> filesReplacedWith(const fs::path& file) {
  std::vector<fs::path> files{file};
  if (isSplattModel(file) && splattFiles(file).front() == file) files = splattFiles(file);
  std::ranges::copy(ownLabelFiles(file), std::back_inserter(files));
  return files;
}

}  // namespace fibra::io
