#pragma once

#include "fibra/gui/session/item_facts.hpp"
#include "fibra/gui/window/main_window.hpp"

/// When a command applies.
namespace fibra::gui {

using Now = const Selected&;

inline bool hasItem(Now now) { return now.item != nullptr; }
inline bool hasData(Now now) { return now.data != nullptr; }
inline bool hasModel(Now now) { return hasItem(now) && now.item->modelFacts() != nullptr; }

/// The operation that made the item, unless that was read, or is a model whose data is gone.
inline const Operation* repeatable(Now now) {
  const Operation* maker = hasItem(now) ? makerOf(*now.item) : nullptr;
  return maker == nullptr || !maker->spelledAs.empty() || (maker->model != nullptr && !hasData(now))
             ? nullptr
             : maker;
}

}  // namespace fibra::gui
