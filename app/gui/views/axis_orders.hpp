#pragma once

#include <map>

#include "fibra/gui/views/subject.hpp"

namespace fibra::gui {

/// In what order a view shows its modes' indices.
struct Ordering {
  /// The saved state numbers the first three so.
  enum class By { Natural, Busiest, Similar, Automatic, Component, Attribute };

  By by = By::Natural;
  std::string attribute{};
  std::optional<Item> model{};
};

/// The orders that have been worked out: by count under {mode, mode}, and by similarity under
/// {mode, other mode}, with the modularity of its communities.
using KnownOrders = std::map<std::pair<std::size_t, std::size_t>, std::pair<OrderPtr, double>>;

/// Whether any of these modes would be reordered by count, and by similarity.
bool canOrder(const Subject& data, const std::vector<std::size_t>& modes);
bool canCompare(const Subject& data, const std::vector<std::size_t>& modes);
/// Whether its own order was chosen to show something.
bool isPermuted(const Subject& data);

std::vector<ModeAxis> orderedAxes(const Subject& data, const std::vector<std::size_t>& modes,
                                  const Ordering& ordering, KnownOrders& known, const Job& job);

}  // namespace fibra::gui
