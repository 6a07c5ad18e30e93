#pragma once

#include <QStringList>
#include <span>
#include <vector>

#include "fibra/project/item.hpp"

namespace fibra::gui {

/// Something that can stand in an expression.
struct Suggestion {
  QString name;    ///< To match what has been typed.
  QString head;    ///< As the text must have it: `"my data"`, `M.factor1`, `abs`.
  QString tail;    ///< "[i,j]", "(", or nothing for a number.
  QString detail;  ///< Its shape, or what it is.
};

/// "i", "j", … for the first modes.
QStringList modeIndices(std::size_t order);
/// "[i,j]", or nothing without indices.
QString bracketed(const QStringList& indices);

/// Each item, and after a model its parts.
std::vector<Suggestion> suggestionsFor(std::span<const Item> items);

struct Suggestions {
  int replaced = 0;  ///< How many of the characters before the cursor they replace.
  std::vector<Suggestion> list{};
};

/// For the text before the cursor. Unless `asked`, only where an operand's name has been begun.
Suggestions completionsAfter(const QString& text, std::span<const Item> items, bool asked);

}  // namespace fibra::gui
