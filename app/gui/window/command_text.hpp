#pragma once

#include "fibra/gui/models/document.hpp"

namespace fibra::gui {

/// The fibra-cli command that makes a result again. It reads each data set from its own file or, if
/// there is none, from the saved project. Throws if one is in neither.
std::string commandOf(const Document& document, const Item& result);

}  // namespace fibra::gui
