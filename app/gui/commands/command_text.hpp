#pragma once

#include "fibra/gui/session/document.hpp"

namespace fibra::gui {

/// Relative ones are for others to see. They start at the project's folder or, until it is saved,
/// are the files' names.
enum class Paths { Absolute, Relative };

/// The fibra-cli command that makes a result again. It reads each data set from its own file or, if
/// there is none, from the saved project. Throws if one is in neither.
std::string commandOf(const Document& document, Item result, Paths paths = Paths::Absolute);

}  // namespace fibra::gui
