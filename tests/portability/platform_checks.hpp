#pragma once

#include <filesystem>
#include <span>

#include "checks.hpp"

namespace fibra::portability {

/// Letters that no one legacy code page holds together, and one beyond 16 bits.
inline const std::string kForeignName = "Zoë Дом 東京 🙂";

/// A folder with a foreign name, which is removed with the object.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

std::vector<Check> fileChecks();
std::vector<Check> processChecks();
/// What this program does when the checks of processes start it. Returns the exit status.
int actAsChild(std::span<const std::string> words);

}  // namespace fibra::portability
