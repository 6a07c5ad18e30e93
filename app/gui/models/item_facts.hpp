#pragma once

#include "fibra/compute/memory_plan.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/project/item.hpp"

/// What the window says about an item, all of it known without its bulk data.
namespace fibra::gui {

/// One short line: "365 × 24 · 8,760 entries".
QString summaryOf(const Item& item);
Facts mainFactsOf(const Item& item);
/// How it was read, fitted or computed.
Facts originOf(const Item& item);

/// Two lines on what a run will need, and where.
QString planText(const MemoryPlan& memory, const std::string& device);

}  // namespace fibra::gui
