#pragma once

#include <QStringList>

#include "fibra/compute/memory_plan.hpp"
#include "fibra/gui/plots/text.hpp"
#include "fibra/operations/parameter.hpp"
#include "fibra/project/item.hpp"

/// What the window says about an item, all of it known without its bulk data.
namespace fibra::gui {

/// One short line: "365 × 24 · 8,760 entries".
QString summaryOf(const Item& item);
Facts mainFactsOf(const Item& item);
/// How it was read, imported, prepared, fitted or computed.
Facts originOf(const Item& item);
QString densityText(const Shape& shape, std::uint64_t entries);
/// A line for each reason.
QStringList droppedRowsOf(const TableRun& run);
/// Without those that say the same as these lines.
QStringList otherWarningsOf(const std::vector<std::string>& warnings, const TableRun& run);

bool isImported(const Item& item);
bool isPrepared(const Item& item);
/// Whether its recipe is to read the file `recipe.input`.
bool isRead(const Item& item);

/// The answers to a reader's question; none if the answer must be typed.
std::vector<Choice> choicesFor(const NeedsChoice& question, Parameters parameters);

/// Two lines on what a run will need, and where.
QString planText(const MemoryPlan& memory, const std::string& device, const DeviceReason& reason);

}  // namespace fibra::gui
