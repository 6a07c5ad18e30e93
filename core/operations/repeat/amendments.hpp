#pragma once

#include "fibra/operations/call.hpp"
#include "fibra/project/project.hpp"

/// The calls that an item keeps because they added to it. One that was run on a model beneath it,
/// as clustering is, has that model's mark as its operand.
namespace fibra {

/// For `holder` to keep, with the whole paths of its files.
Recipe amendmentOf(const Call& call, const Item& holder);

/// The item that the step was run on. Null if the project has it no more.
const Item* subjectOf(const Recipe& step, const Item& holder, const Project& project);

}  // namespace fibra
