#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fibra/prepare/steps.hpp"

/// Modes and indices as people name them.
namespace fibra::prepare {

/// By name, in any letter case, or by number from 1. Throws if there is none.
std::size_t findMode(const Modes& modes, const std::string& name);
/// What `findMode` takes for this mode: its name if that is unmistakable, or else its number.
std::string modeKey(const Modes& modes, std::size_t mode);
/// Whether a list of modes' names or numbers holds this one.
bool listsMode(const std::string& list, const Modes& modes, std::size_t mode);

/// Labels, or numbers from 1 where the mode has none. An index must meet all that is set.
struct Selection {
  /// The ends are included. One that is no label must be a number or a date to compare them with.
  std::optional<std::string> from{};
  std::optional<std::string> to{};
  std::vector<std::string> keep{};
  std::vector<std::string> drop{};
};

/// Throws for a label that the mode lacks, or if nothing is left.
Runs select(const Modes& modes, std::size_t mode, const Selection& selection);

}  // namespace fibra::prepare
