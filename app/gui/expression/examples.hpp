#pragma once

#include <QString>
#include <vector>

#include "fibra/project/item.hpp"

namespace fibra::gui {

struct Example {
  QString title;
  QString text;  ///< It starts with a comment that says what it is.
};

/// Those that suit a data set with these modes. `model` is one of its models, or null.
std::vector<Example> examplesFor(const Item& data, const Modes& modes, const Item* model);

}  // namespace fibra::gui
