#include "fibra/project/project_file.hpp"

#include <algorithm>
#include <map>

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/platform/platform.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/io/hdf5/file.hpp"
#include "fibra/project/item_content.hpp"
#include "fibra/project/manifest.hpp"
#include "fibra/project/source_paths.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

const std::string kVersionAttribute = "fibra_format_version";
const std::string kManifest = "/manifest";

FileStamp stampOf(const fs::path& path) { return {fs::last_write_time(path), fs::file_size(path)}; }

/// NFS may answer from its cache about a file that another computer has replaced, unless it is
/// opened.
FileStamp freshStampOf(const fs::path& path) {
  const platform::HeldFile opened(path);
  return stampOf(path);
}

fs::path folderOf(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path)).parent_path();
}

/// Why each of some groups could not be read.
using Losses = std::map<std::string, std::string>;

/// Passes over the groups in `losses`, and adds those that it finds unreadable.
void writeReadable(io::Hdf5File& file, const Project& project, Losses& losses, const Job& job) {
  file.writeAttribute("/", kVersionAttribute, std::int64_t{kProjectFormatVersion});
  file.writeStrings(kManifest, std::array{printManifest(project)});
  double done = 0;
  for (const Item& item : project.items()) {
    job.throwIfStopped();
    job.report({.activity = "Saving " + item.name,
                .fraction = done++ / static_cast<double>(project.items().size())});
    const auto store = [&](const auto& content, const std::string& group) {
      try {
        if (content && !losses.contains(group)) content->store(item, file, group, job);
      } catch (const UnreadableData& error) {
        losses[group] = error.what();
      }
    };
    store(item.content, groupOfItem(item.id));
    store(item.record.sweptModels, groupOf("sweeps", item.id));
    store(item.record.timeline, groupOf("timelines", item.id));
    store(item.annotations.attributes, groupOf("attributes", item.id));
    store(item.annotations.validation, groupOf("validations", item.id));
  }
  file.flush();
}

bool mayHoldAny(const fs::path& path, const Losses& losses) {
  if (losses.empty() || !fs::exists(path)) return false;
  try {
    const io::Hdf5File file(path, io::Hdf5File::Access::Read);
    return std::ranges::any_of(losses, [&](const auto& loss) { return file.has(loss.first); });
  } catch (const io::Hdf5Error&) {
    return true;
  }
}

/// Gives a file that is about to be replaced another name. A copy would stop at a bad sector.
fs::path keepAside(const fs::path& path) {
  const fs::path file = fs::canonical(path);
  fs::path kept = unusedName(file.parent_path(), file.stem().string() + "-damaged", ".fibra");
  std::error_code noLinks;
  fs::create_hard_link(file, kept, noLinks);
  if (noLinks) fs::rename(file, kept);
  return kept;
}

[[noreturn]] void failDamaged(const fs::path& path, const std::exception& cause) {
  throw Error(formatted("{} is damaged or cut short, and cannot be opened. ({})", path.string(),
                        cause.what()));
}

void checkVersion(const io::Hdf5File& file) {
  const auto version = file.numberAttribute("/", kVersionAttribute);
  if (!version)
    throw Error(formatted("{} is an HDF5 file, but not a Fibra project.", file.path().string()));
  if (*version > kProjectFormatVersion) {
    throw Error(formatted(
        "{} was saved by a newer Fibra, in project format {}. This one reads formats up to {}: "
        "install a newer Fibra to open it.",
        file.path().string(), *version, kProjectFormatVersion));
  }
}

OpenedProject openOnce(const fs::path& path) {
  try {
    // Stamped first: if the file is replaced in between, the next save asks needlessly, which is
    // safe.
    const FileStamp stamp = freshStampOf(path);
    if (!io::Hdf5File::isHdf5(path)) {
      throw Error(formatted("{} is not a Fibra project, or it cannot be read.", path.string()));
    }
    const auto file = std::make_shared<const io::Hdf5File>(path, io::Hdf5File::Access::Read);
    checkVersion(*file);
    try {
      Project project = parseManifest(file->readStrings(kManifest, 1).front(), file);
      project.changeEach(
          [folder = folderOf(path)](Item& item) { makePathsAbsolute(item, folder); });
      return {std::move(project), stamp};
    } catch (const Error& error) {
      failDamaged(path, error);
    }
  } catch (const io::Hdf5Error& error) {
    failDamaged(path, error);
  } catch (const std::system_error& error) {
    throw Error(formatted("{}: cannot be opened: {}.", path.string(), error.code().message()));
  }
}

}  // namespace

std::string groupOfItem(ItemId id) { return groupOf("items", id); }

void writeProjectInto(io::Hdf5File& file, const Project& project, const Job& job) {
  Losses losses;
  writeReadable(file, project, losses, job);
  if (!losses.empty()) throw UnreadableData(losses.begin()->second);
}

bool looksLikeProject(const fs::path& path) {
  if (!io::Hdf5File::isHdf5(path)) return false;
  try {
    return io::Hdf5File(path, io::Hdf5File::Access::Read)
        .numberAttribute("/", kVersionAttribute)
        .has_value();
  } catch (const std::runtime_error&) {
    // Of a damaged file, only the name can tell.
    const std::string extension = lowerCase(path.extension().string());
    return !extension.starts_with(".h") && extension != ".mat" && extension != ".bsp";
  }
}

OpenedProject openProject(const fs::path& path) {
  // On NFS a file becomes unreadable at the moment that another computer replaces it.
  while (true) {
    std::error_code absent;
    const fs::file_time_type before = fs::last_write_time(path, absent);
    try {
      return openOnce(path);
    } catch (const Error&) {
      if (fs::last_write_time(path, absent) == before) throw;
    }
  }
}

SavedProject saveProject(const Project& project, const fs::path& path,
                         const std::optional<FileStamp>& expected, const Job& job) {
  const TraceScope scope(job.trace, {.name = "Save project"});
  SavedProject saved;
  Losses losses;
  const auto write = [&](const fs::path& sibling) {
    Project portable = project;
    portable.changeEach([&](Item& item) { makePathsRelative(item, sibling.parent_path()); });
    try {
      // A copy that fails leaves pieces behind, so the file is then written again.
      for (std::size_t known = SIZE_MAX; known != losses.size();) {
        known = losses.size();
        io::Hdf5File file(sibling, io::Hdf5File::Access::Create);
        writeReadable(file, portable, losses, job);
      }
    } catch (const io::Hdf5Error& error) {
      throw Error(formatted("Cannot write {}: {}", path.string(), error.what()));
    }
    saved.stamp = stampOf(sibling);
  };
  replaceFile(path, write, [&] {
    if (expected && fs::exists(path) && freshStampOf(path) != *expected) {
      throw ChangedOnDisk(
          formatted("{} has been saved by another window or program since it was opened. "
                    "Nothing was overwritten.",
                    path.string()));
    }
    for (const auto& [group, cause] : losses)
      saved.warnings.push_back(cause + " All else was saved.");
    if (mayHoldAny(path, losses))
      saved.warnings.push_back(formatted("The old file is now {}.", keepAside(path).string()));
  });
  return saved;
}

}  // namespace fibra
