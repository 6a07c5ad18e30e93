#pragma once

#include <span>
#include <string_view>

#include "fibra/operations/parameter.hpp"
#include "fibra/project/item.hpp"

namespace fibra {

/// A step that makes a new data set from another.
struct Preparation {
  std::string_view key;    ///< The recipe's operation, and the word after `fibra-cli prepare`.
  std::string_view title;  ///< "Sum over a mode"
  std::string_view help;
  Parameters parameters;
};

/// | key | parameters |
/// |---|---|
/// | slice | mode; from, to (labels, or indices without labels); keep, drop (lists of them) |
/// | sum | mode |
/// | reorder | order (a list of all modes) |
/// | drop-empty | mode (unset: all) |
/// | drop-entry | cell (as `cellText` writes it) |
/// | log1p, presence | |
/// | scale | mode; by (norm, sum or max) |
/// | label | names (a list, blank where unchanged); mode and labels (a file) |
///
/// A mode is given by its name or its number from 1, and a list as by `joinList`.
std::span<const Preparation> preparations();
/// Null if there is none.
const Preparation* findPreparation(std::string_view key);

/// The new data set, with `data` as its parent.
Item runPreparation(std::string_view key, const Item& data, const Arguments& arguments,
                    const Job& job = {});

}  // namespace fibra
