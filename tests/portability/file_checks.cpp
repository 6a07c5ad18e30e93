#include <atomic>
#include <cstdio>
#include <fstream>
#include <random>
#include <thread>

#include "fibra/base/platform/platform.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/base/system.hpp"
#include "platform_checks.hpp"

namespace fibra::portability {
namespace {

namespace fs = std::filesystem;

void save(const fs::path& path, const std::string& text) {
  replaceFile(path,
              [&](const fs::path& sibling) { std::ofstream(sibling, std::ios::binary) << text; });
}

std::string textOf(const platform::HeldFile& file, std::uint64_t offset = 0) {
  std::string text(100, '\0');
  text.resize(file.readSome(offset, std::as_writable_bytes(std::span(text))));
  return text;
}

std::string textOf(const fs::path& path) { return textOf(platform::HeldFile(path)); }

std::ptrdiff_t filesIn(const Folder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

/// zlib, HDF5 and libzip are given narrow names too.
void aNarrowNameIsUtf8() {
  const Folder folder;
  const fs::path path = folder.path() / kForeignName;
  std::FILE* file = std::fopen(path.string().c_str(), "wb");
  expect(file != nullptr);
  std::fclose(file);
  const fs::path listed = fs::directory_iterator(folder.path())->path().filename();
  expect(listed.u8string() == u8"Zoë Дом 東京 🙂");
  expectEqual(listed.string(), kForeignName);
}

void whatFitsInANameCanBeSaved() {
  std::string name = kForeignName;
  for (char c = 1; c < 127; ++c) name += platform::fitsInFileName(c) ? c : '_';
  const Folder folder;
  save(folder.path() / name, "");
  expectEqual(fs::directory_iterator(folder.path())->path().filename().string(), name);
  expect(name.find("ABC") != std::string::npos);
}

void aFileIsReplacedWhole() {
  const Folder folder;
  const fs::path path = folder.path() / kForeignName;
  save(path, "old");
  save(path, "new\n");
  expectEqual(textOf(path), "new\n");
  expect(filesIn(folder) == 1);
}

void aFailedSaveLeavesTheOldFile() {
  const Folder folder;
  const fs::path path = folder.path() / "a";
  save(path, "old");
  const auto write = [](const fs::path& sibling) { std::ofstream(sibling) << "new"; };
  expectEqual(failureOf([&] { replaceFile(path, write, [] { throw Error("no"); }); }), "threw: no");
  expect(!failureOf([&] { platform::renameOver(folder.path() / "absent", path); }).empty());
  expect(!failureOf([&] { syncToDisk(folder.path() / "absent"); }).empty());
  fs::permissions(path, fs::perms::owner_read);
  expect(failureOf([&] { save(path, "new"); }).ends_with("it is read-only."));
  fs::permissions(path, fs::perms::owner_all);
  expectEqual(textOf(path), "old");
  expect(filesIn(folder) == 1);
}

void aHeldFileOutlivesItsReplacement() {
  const Folder folder;
  const fs::path path = folder.path() / kForeignName;
  save(path, "first");
  {
    const platform::HeldFile first(path);
    save(path, "the second");
    const platform::HeldFile second(path);
    save(path, "third");
    expectEqual(textOf(path), "third");
    expectEqual(textOf(first), "first");
    expectEqual(textOf(second, 4), "second");
    expectEqual(textOf(second, 10), "");
    expectEqual(textOf(second, std::uint64_t{1} << 32), "");
    expect(first.size() == 5);
  }
  expect(filesIn(folder) == 1);
  expect(!failureOf([&] { textOf(folder.path() / "absent"); }).empty());
}

void aLongPathWorks() {
  const Folder folder;
  fs::path path = folder.path();
  for (int level = 0; level < 4; ++level) fs::create_directory(path /= std::string(90, 'a'));
  save(path / "a", "old");
  save(path / "a", "new");
  expectEqual(textOf(path / "a"), "new");
}

void aFileTellsWhenItWasWritten() {
  const Folder folder;
  save(folder.path() / "a", "");
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  expect(std::chrono::abs(now - platform::modifiedAt(folder.path() / "a")) <
         std::chrono::minutes(10));
}

void aFolderIsLockedUnderAnyOfItsNames() {
  const Folder folder;
  const Folder other;
  std::atomic<bool> entered = false;
  std::jthread rival;
  {
    const FolderLock lock(folder.path());
    rival = std::jthread([&] {
      const FolderLock again(folder.path() / ".." / folder.path().filename());
      entered = true;
    });
    std::jthread([&] { const FolderLock unrelated(other.path()); }).join();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    expect(!entered);
  }
  rival.join();
  expect(entered);
}

}  // namespace

Folder::Folder()
    : path_(fs::temp_directory_path() /
            formatted("{} {:x}", kForeignName, std::random_device()())) {
  fs::create_directory(path_);
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::vector<Check> fileChecks() {
  return {{"a narrow name is UTF-8", aNarrowNameIsUtf8},
          {"what fits in a name can be saved", whatFitsInANameCanBeSaved},
          {"a file is replaced whole", aFileIsReplacedWhole},
          {"a failed save leaves the old file", aFailedSaveLeavesTheOldFile},
          {"a held file outlives its replacement", aHeldFileOutlivesItsReplacement},
          {"a long path works", aLongPathWorks},
          {"a file tells when it was written", aFileTellsWhenItWasWritten},
          {"a folder is locked under any of its names", aFolderIsLockedUnderAnyOfItsNames}};
}

}  // namespace fibra::portability
