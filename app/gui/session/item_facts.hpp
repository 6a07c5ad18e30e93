#pragma once

#include <QStringList>

#include "fibra/gui/plots/text.hpp"
#include "fibra/operations/operation.hpp"

/// What the window says about items and calls.
namespace fibra::gui {

inline QString summaryOf(const Item& item) { return qt(summaryLine(item)); }
/// Those that are for people, with long texts cut short.
Facts factsIn(const Report& report, Section section);
QString densityText(const Shape& shape, std::uint64_t entries);
/// A line for each reason.
QStringList droppedRowsOf(const TableRun& run);
/// Without the warnings that say the same as those lines.
QStringList otherWarningsOf(const std::vector<std::string>& warnings, const TableRun& run);

/// The operation that made it. Null if there is no record of that.
inline const Operation* makerOf(const Item& item) { return findOperation(item.recipe.operation); }
/// Whether its recipe is to read the file `recipe.input`.
inline bool isRead(const Item& item) {
  return item.recipe.operation == "read" && !item.recipe.input.empty();
}

/// Empty unless the argument is set and a text.
inline QString argumentText(const Arguments& arguments, std::string_view name) {
  return qt(argument<std::string>(arguments, name).value_or(""));
}
/// The answers to a reader's question; none if the answer must be typed.
std::vector<Choice> choicesFor(const NeedsChoice& question, Parameters parameters);

/// What a call will give and need, where it will run, and its warnings. May load its data. Throws
/// why it cannot run.
QString estimateText(const Call& call, const Context& context);

}  // namespace fibra::gui
