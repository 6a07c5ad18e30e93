#include "fibra/base/replace_file.hpp"

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>

#include "fibra/base/error.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/system.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSiblingStart = ".fibra-";
constexpr std::string_view kSiblingEnd = ".partial";

/// A new empty file, removed again unless it has been renamed.
class Sibling {
 public:
  explicit Sibling(const fs::path& target)
      : path_(target.parent_path() /
              formatted("{}{:08x}{}", kSiblingStart, std::random_device()(), kSiblingEnd)) {
    std::FILE* file = std::fopen(path_.string().c_str(), "wbx");
    if (file == nullptr) throw std::system_error(errno, std::generic_category());
    std::fclose(file);
  }
  ~Sibling() {
    std::error_code ignored;
    fs::remove(path_, ignored);
  }
  Sibling(const Sibling&) = delete;
  Sibling& operator=(const Sibling&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Those of programs that were killed. One that is being written has changed within the last day.
void removeAbandonedSiblings(const fs::path& folder) {
  const auto aDayAgo = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    const std::string name = entry->path().filename().string();
    const bool isSibling = name.starts_with(kSiblingStart) &&
                           name.size() == kSiblingStart.size() + 8 + kSiblingEnd.size() &&
                           name.ends_with(kSiblingEnd) &&
                           name.find_first_not_of("0123456789abcdef", kSiblingStart.size()) ==
                               kSiblingStart.size() + 8;
    if (std::error_code gone; isSibling && entry->last_write_time(gone) < aDayAgo && !gone)
      fs::remove(entry->path(), gone);
  }
}

/// Calls `use` with the file behind `path`, for a link stays a link, and with a new sibling of it.
void withSibling(const fs::path& path,
                 const std::function<void(const fs::path&, const fs::path&)>& use) {
  try {
    const fs::path target = fs::weakly_canonical(fs::absolute(path));
    const fs::file_status old = fs::status(target);
    const auto refuse = [&](std::string_view cause) {
      throw Error(formatted("Cannot write {}: {}.", path.string(), cause));
    };
    if (!fs::is_directory(target.parent_path()))
      refuse("there is no folder " + target.parent_path().string());
    if (fs::exists(old) && !fs::is_regular_file(old)) refuse("it is a folder or a device");
    if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none)
      refuse("it is read-only");
    const Sibling sibling(target);
    if (fs::exists(old)) fs::permissions(sibling.path(), old.permissions());
    use(target, sibling.path());
  } catch (const std::system_error& error) {
    throw Error(formatted("Cannot write {}: {}.", path.string(), error.code().message()));
  }
}

}  // namespace

void replaceFile(const fs::path& path, const std::function<void(const fs::path&)>& write,
                 const std::function<void()>& confirm) {
  withSibling(path, [&](const fs::path& target, const fs::path& sibling) {
    removeAbandonedSiblings(target.parent_path());
    write(sibling);
    syncToDisk(sibling);
    const FolderLock lock(target.parent_path());
    if (confirm) confirm();
    platform::renameOver(sibling, target);
    syncToDisk(target.parent_path());
  });
}

void checkReplaceable(const fs::path& path) {
  withSibling(path, [](const fs::path&, const fs::path&) {});
}

}  // namespace fibra
