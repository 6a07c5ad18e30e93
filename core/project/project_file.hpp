#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "fibra/base/job.hpp"
#include "fibra/project/project.hpp"

/// The .fibra file. docs/reference/project-format.md gives its layout.
namespace fibra {

namespace io {
class Hdf5File;
}

inline constexpr int kProjectFormatVersion = 6;

/// Tells one saved state of a file from another.
struct FileStamp {
  std::filesystem::file_time_type modified;
  std::uintmax_t size = 0;

  bool operator==(const FileStamp&) const = default;
};

/// Another window or program has saved the file since it was opened.
class ChangedOnDisk : public Error {
 public:
  using Error::Error;
};

struct OpenedProject {
  Project project;
  FileStamp stamp;
};

struct SavedProject {
  FileStamp stamp;
  /// Warnings that name the items whose data could no longer be read, and where the old file was
  /// kept.
  std::vector<std::string> warnings;
};

/// Whether the file is a project, or a damaged HDF5 file that may have been one.
bool looksLikeProject(const std::filesystem::path& path);

/// Reads the list of items; their bulk data follows when first asked for.
OpenedProject openProject(const std::filesystem::path& path);

/// Writes a sibling file and renames it over `path`, so that a failure, a stop or a crash leaves
/// the old file whole. With `expected`, throws `ChangedOnDisk` if `path` has another stamp.
/// An item whose data can no longer be read is saved without it. If the old file has that data,
/// however damaged, it is kept as `NAME-damaged.fibra`.
SavedProject saveProject(const Project& project, const std::filesystem::path& path,
                         const std::optional<FileStamp>& expected = {}, const Job& job = {});

/// Makes a new file a project. An item without content is one whose group the caller has written.
void writeProjectInto(io::Hdf5File& file, const Project& project, const Job& job = {});
std::string groupOfItem(ItemId id);

}  // namespace fibra
