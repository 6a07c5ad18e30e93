#pragma once

#include <filesystem>

#include "fibra/operations/operand.hpp"

/// What a program and the processes that it starts tell each other: through a folder, and through
/// lines on the first process's streams.
namespace fibra {

/// Where the processes find an operand.
struct JobOperand {
  std::string file;   ///< Empty for a random operand…
  std::string group;  ///< …whose name this then is.
  Shape shape;
  std::uint64_t entries = 0;
};

struct ClusterJob {
  std::string operation;  ///< "multiply" or "cp"
  Arguments arguments;
  std::vector<JobOperand> operands;
  CpPtr start;              ///< Of CP, or null.
  bool keepsResult = true;  ///< Otherwise a product gives only its facts and its modes.
};

/// An operand that lies in a project file stays there, and the others are written beside the job.
/// None is loaded. `description` has no operands yet.
void writeJob(const std::filesystem::path& folder, const ClusterJob& description,
              std::span<const Operand> operands, const Job& job);
/// Only the first process needs the start.
ClusterJob readJob(const std::filesystem::path& folder, bool withStart);

/// A project, whose only item is the result.
std::filesystem::path resultFile(const std::filesystem::path& folder);
/// The copy of the host file that mpirun reads.
std::filesystem::path hostsFile(const std::filesystem::path& folder);
/// The lines of failed processes. mpirun may drop what they print just before they abort.
std::filesystem::path failureFile(const std::filesystem::path& folder);
/// Removes those files, and then the folder.
void removeJobFolder(const std::filesystem::path& folder);

/// The words after fibra-mpi that run the job in a folder, and that remove the folder once the
/// program's input ends.
inline constexpr const char* kRunJob = "job";
inline constexpr const char* kClearJob = "clear-job";
/// The words that run the command after them on this computer alone: cut off from the network, or
/// not.
inline constexpr const char* kRunIsolated = "isolated";
inline constexpr const char* kRunExposed = "exposed";

/// Each line from the processes starts with one of these.
inline constexpr std::string_view kProgressLine = "@fibra progress ";  ///< FRACTION SECONDS TEXT
inline constexpr std::string_view kFitLine = "@fibra fit ";            ///< START FIT
inline constexpr std::string_view kErrorLine = "@fibra error ";        ///< TEXT
inline constexpr std::string_view kNoRoomLine = "@fibra no-room ";     ///< TEXT
inline constexpr std::string_view kExposedLine = "@fibra exposed ";    ///< CAUSE

}  // namespace fibra
