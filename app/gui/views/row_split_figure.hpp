#pragma once

#include "fibra/gui/plots/figure.hpp"
#include "fibra/view/row_lengths.hpp"

namespace fibra::gui {

/// Draws the shares of a matrix's rows and entries in each part of RoDe's decomposition.
void addRowSplit(Figure& figure, const QRectF& tile, const RowLengths& lengths, const Theme& theme);

/// The read-out for one class of `RowLengths::byLength`.
Facts lengthClassFacts(const RowLengths& lengths, std::size_t lengthClass);

}  // namespace fibra::gui
