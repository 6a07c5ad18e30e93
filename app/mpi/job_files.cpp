#include "fibra/mpi/job_files.hpp"

#include <algorithm>
#include <cmath>

#include "fibra/base/formatted.hpp"
#include "fibra/base/random.hpp"
#include "fibra/io/hdf5/items.hpp"
#include "fibra/project/project_file.hpp"

namespace fibra::mpi {
namespace {

constexpr ItemId kResultId = 1;

/// Runs `read` on the operand's file, and names that file if it fails.
template <class Read>
auto fromFile(const JobOperand& operand, Read read) {
  if (std::error_code unreachable; !std::filesystem::exists(operand.file, unreachable)) {
    throw Error(formatted("A process cannot see {}. All the computers must have it at that path.",
                          operand.file));
  }
  try {
    return read(io::Hdf5File(operand.file, io::Hdf5File::Access::Read));
  } catch (const io::Hdf5Error& error) {
    throw Error(formatted("{} is damaged, or has changed: an operand cannot be read. ({})",
                          operand.file, error.what()));
  }
}

Statistics combined(const Statistics& a, const Statistics& b) {
  const bool finiteInA = a.nonFinite < a.entries;
  const bool finiteInB = b.nonFinite < b.entries;
  const Statistics& low = !finiteInA || (finiteInB && b.minimum < a.minimum) ? b : a;
  const Statistics& high = !finiteInA || (finiteInB && b.maximum > a.maximum) ? b : a;
  return {a.entries + b.entries,
          a.sum + b.sum,
          a.nonFinite + b.nonFinite > 0 ? a.norm + b.norm : std::hypot(a.norm, b.norm),
          low.minimum,
          high.maximum,
          a.wholeNumbers && b.wholeNumbers,
          a.nonFinite + b.nonFinite};
}

}  // namespace

distributed::Source sourceOf(const JobOperand& operand) {
  distributed::Source source{operand.shape, operand.entries, {}};
  if (operand.file.empty()) {
    const Random random(parseRandomOperand(operand.group).value().seed);
    source.read = [random](std::uint64_t first, std::uint64_t count) {
      Coordinates entries;
      entries.values.resize(count);
      for (std::uint64_t e = 0; e < count; ++e) entries.values[e] = random.uniformAt(first + e);
      return entries;
    };
    return source;
  }
  source.read = [operand](std::uint64_t first, std::uint64_t count) {
    return fromFile(operand, [&](const io::Hdf5File& file) {
      return io::readTensorRange(file, operand.group, operand.shape, operand.entries, first, count);
    });
  };
  return source;
}

Modes modesOf(const JobOperand& operand) {
  if (operand.file.empty()) return unlabelledModes(operand.shape);
  return fromFile(operand, [&](const io::Hdf5File& file) {
    return io::readModes(file, operand.group, operand.shape);
  });
}

ResultFile::ResultFile(const std::filesystem::path& folder)
    : file_(resultFile(folder), io::Hdf5File::Access::Create) {}

distributed::Sink ResultFile::sinkFor(const Modes& modes, bool dense, bool keepsValues) {
  const std::string group = groupOfItem(kResultId);
  const auto begin = [=, this](std::uint64_t entries) {
    io::beginTensorGroup(file_, group, modes, entries, dense);
  };
  const auto append = [=, this](const Coordinates& entries) {
    if (keepsValues) io::writeTensorRange(file_, group, statistics_.entries, entries);
    statistics_ = combined(statistics_, statisticsOf(entries.values));
  };
  return {begin, append};
}

void ResultFile::finish(Item item, const distributed::Record& record, const DeviceReason& reason) {
  item.id = kResultId;
  item.name = "Result";
  item.record.cluster = std::make_shared<const ClusterRun>(record.run);
  Profile profile;
  profile.deviceReason = reason;
  for (const Lane& lane : record.timeline->lanes) {
    for (const Span& span : lane.spans)
      profile.seconds = std::max(profile.seconds, span.start + span.seconds);
  }
  item.setProfile(profile, record.timeline);
  Project project;
  project.restore(std::move(item));
  writeProjectInto(file_, project);
}

}  // namespace fibra::mpi
