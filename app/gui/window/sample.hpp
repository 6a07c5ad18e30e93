#pragma once

#include "fibra/project/item.hpp"

namespace fibra::gui {

/// Reads the data set that is built into the program.
Item readSample(const Job& job = {});

/// Imported from tables, which are first copied to the user's data folder so that they can be read
/// again. Its subjects have their classes as attributes.
Item readSerologySample(const Job& job = {});

}  // namespace fibra::gui
