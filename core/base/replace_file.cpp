#include "fibra/base/replace_file.hpp"

#include <cerrno>
#include <cstdio>
#include <random>
#include <system_error>
#include <thread>

#include "fibra/base/error.hpp"
#include "fibra/base/format.hpp"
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

/// A lock on one file for all the computers that share its folder. A `FolderLock` binds only one of
/// them, and many mounts pass on no lock at all, but every file server makes a folder atomically.
class SharedLock {
 public:
  /// `now` is by the clock of the file server.
  SharedLock(const fs::path& file, fs::file_time_type now) : path_(lockOf(file)) {
    constexpr std::chrono::milliseconds kPause(20);
    // It is held for a rename, so one of this age was left by a program that was killed.
    constexpr std::chrono::seconds kLongestHold(30);
    for (std::error_code failure; !fs::create_directory(path_, failure); now += kPause) {
      if (failure && failure != std::errc::file_exists) throw std::system_error(failure);
      if (std::error_code gone; fs::last_write_time(path_, gone) < now - kLongestHold && !gone)
        fs::remove(path_);
      std::this_thread::sleep_for(kPause);
    }
  }
  ~SharedLock() {
    std::error_code ignored;
    fs::remove(path_, ignored);
  }
  SharedLock(const SharedLock&) = delete;
  SharedLock& operator=(const SharedLock&) = delete;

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
    if (fs::is_symlink(target))
      refuse(formatted("it is a link to {}, which is missing", fs::read_symlink(target).string()));
    if (!fs::is_directory(target.parent_path()))
      refuse("there is no folder " + target.parent_path().string());
    if (fs::exists(old) && !fs::is_regular_file(old)) refuse("it is a folder or a device");
    if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none)
      refuse("it is read-only");
    if (fs::exists(old) && !platform::mayWrite(target)) refuse("you may not change it");
    const Sibling sibling(target);
    // Until it has the old file's rights, it is nobody else's to read.
    if (std::error_code unsupported; fs::exists(old))
      fs::permissions(sibling.path(), fs::perms::owner_read | fs::perms::owner_write, unsupported);
    use(target, sibling.path());
  } catch (const std::system_error& error) {
    throw Error(formatted("Cannot write {}: {}.", path.string(), error.code().message()));
  }
}

void keepAccess(const fs::path& target, const fs::path& sibling) {
  if (!fs::exists(target) || platform::copyAccess(target, sibling)) return;
  throw Error(
      formatted("Cannot write {}: its group or its ACL could not be kept, which would change who "
                "can use it. Write to another name.",
                target.string()));
}

}  // namespace

fs::path lockOf(const fs::path& file) {
  // The name itself may be too long to add to.
  std::uint32_t hash = 0;
  for (const unsigned char c : lowerCase(file.filename().string())) hash = 31 * hash + c;
  return file.parent_path() / formatted("{}{:08x}.lock", kSiblingStart, hash);
}

void replaceFile(const fs::path& path, const std::function<void(const fs::path&)>& write,
                 const std::function<void()>& confirm) {
  withSibling(path, [&](const fs::path& target, const fs::path& sibling) {
    removeAbandonedSiblings(target.parent_path());
    write(sibling);
    keepAccess(target, sibling);
    syncToDisk(sibling);
    const FolderLock lock(target.parent_path());
    if (confirm) {
      const SharedLock shared(target, fs::last_write_time(sibling));
      confirm();
      platform::renameOver(sibling, target);
    } else {
      platform::renameOver(sibling, target);
    }
    syncToDisk(target.parent_path());
  });
}

void checkReplaceable(const fs::path& path) { withSibling(path, keepAccess); }

fs::path unusedName(const fs::path& folder, const std::string& stem, std::string_view extension) {
  for (int number = 1;; ++number) {
    fs::path path = folder / (number == 1 ? formatted("{}{}", stem, extension)
                                          : formatted("{}-{}{}", stem, number, extension));
    if (std::error_code unreachable; !fs::exists(fs::symlink_status(path, unreachable)))
      return path;
  }
}

}  // namespace fibra
