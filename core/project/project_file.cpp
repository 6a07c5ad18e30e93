#include "fibra/project/project_file.hpp"

#include "fibra/base/format.hpp"
#include "fibra/base/formatted.hpp"
#include "fibra/base/replace_file.hpp"
#include "fibra/base/trace.hpp"
#include "fibra/io/hdf5.hpp"
#include "fibra/project/item_content.hpp"
#include "fibra/project/manifest.hpp"

namespace fibra {
namespace {

namespace fs = std::filesystem;

const std::string kVersionAttribute = "fibra_format_version";
const std::string kManifest = "/manifest";

std::string timelineGroupOf(ItemId id) { return formatted("/timelines/{}", id); }

std::string sweepGroupOf(ItemId id) { return formatted("/sweeps/{}", id); }

FileStamp stampOf(const fs::path& path) { return {fs::last_write_time(path), fs::file_size(path)}; }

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

}  // namespace

std::string groupOfItem(ItemId id) { return formatted("/items/{}", id); }

void writeProjectInto(io::Hdf5File& file, const Project& project, const Job& job) {
  file.writeAttribute("/", kVersionAttribute, std::int64_t{kProjectFormatVersion});
  file.writeStrings(kManifest, std::array{manifestOf(project)});
  const auto& items = project.items();
  for (std::size_t k = 0; k < items.size(); ++k) {
    job.throwIfStopped();
    job.report({.activity = "Saving " + items[k].name,
                .fraction = static_cast<double>(k) / static_cast<double>(items.size())});
    if (items[k].content) items[k].content->store(file, groupOfItem(items[k].id), job);
    if (items[k].sweepContent) items[k].sweepContent->store(file, sweepGroupOf(items[k].id), job);
    if (items[k].timelineContent)
      items[k].timelineContent->store(file, timelineGroupOf(items[k].id), job);
  }
  file.flush();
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
  try {
    // Stamped first: if the file is replaced in between, the next save asks needlessly, which is
    // safe.
    const FileStamp stamp = stampOf(path);
    if (!io::Hdf5File::isHdf5(path)) {
      throw Error(formatted("{} is not a Fibra project, or it cannot be read.", path.string()));
    }
    const auto file = std::make_shared<const io::Hdf5File>(path, io::Hdf5File::Access::Read);
    checkVersion(*file);
    try {
      return {
          projectOf(
              file->readStrings(kManifest, 1).front(),
              [&](ItemId id) { return std::make_shared<const ItemContent>(file, groupOfItem(id)); },
              [&](ItemId id) {
                return std::make_shared<const TimelineContent>(file, timelineGroupOf(id));
              },
              [&](ItemId id) {
                return std::make_shared<const SweepContent>(file, sweepGroupOf(id));
              }),
          stamp};
    } catch (const Error& error) {
      failDamaged(path, error);
    }
  } catch (const io::Hdf5Error& error) {
    failDamaged(path, error);
  } catch (const std::system_error& error) {
    throw Error(formatted("{}: cannot be opened: {}.", path.string(), error.code().message()));
  }
}

FileStamp saveProject(const Project& project, const fs::path& path,
                      const std::optional<FileStamp>& expected, const Job& job) {
  const TraceScope scope(job.trace, {.name = "Save project"});
  FileStamp stamp;
  const auto write = [&](const fs::path& sibling) {
    try {
      io::Hdf5File file(sibling, io::Hdf5File::Access::Create);
      writeProjectInto(file, project, job);
    } catch (const io::Hdf5Error& error) {
      throw Error(formatted("Cannot write {}: {}", path.string(), error.what()));
    }
    stamp = stampOf(sibling);
  };
  replaceFile(path, write, [&] {
    if (expected && fs::exists(path) && stampOf(path) != *expected) {
      throw ChangedOnDisk(
          formatted("{} has been saved by another window or program since it was opened. "
                    "Nothing was overwritten.",
                    path.string()));
    }
  });
  return stamp;
}

}  // namespace fibra
