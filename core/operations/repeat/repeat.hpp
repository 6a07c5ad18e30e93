#pragma once

#include "fibra/operations/operation.hpp"
#include "fibra/project/project.hpp"

/// Doing an analysis again.
namespace fibra {

Operation replayOperation();
Operation scriptOperation();

/// A data set, and then all that lies beneath it, in the order in which they were made.
std::vector<Item> treeOf(const Item& root, const Project& project);

enum class Language { Shell, Python };

/// A script that makes the item again in a new project, with all that it was made from. For a data
/// set that was imported or read, it also makes all beneath it.
std::string scriptOf(const Item& item, const Project& project, Language language);

}  // namespace fibra
