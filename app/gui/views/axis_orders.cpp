#include "fibra/gui/views/axis_orders.hpp"

namespace fibra::gui {
namespace {

using By = Ordering::By;

/// Beyond this, finding communities would hold up the first picture.
constexpr std::size_t kMostEntriesCompared = 4'000'000;
/// The modularity from which communities show more than hubs do.
constexpr double kClearCommunities = 0.35;

bool allNumbers(const Subject& data, const std::vector<std::size_t>& modes) {
  return modes.size() > 1 && std::ranges::all_of(modes, [&](std::size_t n) {
           return data.axes[n].kind == ModeKind::Numbers;
         });
}

/// Times keep their own order. So do numbers, unless they are taken for names.
bool isFree(const ModeAxis& axis, bool numbersToo) {
  return (axis.kind == ModeKind::Categories || axis.kind == ModeKind::Unlabelled ||
          (axis.kind == ModeKind::Numbers && numbersToo)) &&
         axis.mode.length > 1 && axis.mode.length <= kMaxOrderedLength;
}

std::size_t partnerAmong(const Subject& data, const std::vector<std::size_t>& modes,
                         std::size_t k) {
  Shape lengths(modes.size());
  std::ranges::transform(modes, lengths.begin(), [&](std::size_t n) { return data.item.shape[n]; });
  return modes[partnerOf(lengths, k)];
}

const std::pair<OrderPtr, double>& orderOf(const SparseTensor& tensor, std::size_t mode,
                                           std::size_t other, KnownOrders& known, const Job& job) {
  auto& order = known[{mode, other}];
  if (!order.first && mode == other) order.first = busiestFirst(tensor, mode, job);
  if (!order.first) {
    const auto both = similarTogether(tensor, mode, other, job, &order.second);
    order.first = both[0];
    known[{other, mode}] = {both[1], order.second};
  }
  return order;
}

/// Measurements and matrices without labels are seen best as they are.
By bestOrder(const Subject& data, const std::vector<std::size_t>& modes, KnownOrders& known,
             const Job& job) {
  const SparseTensor& tensor = *data.tensor;
  const bool labelled = std::ranges::any_of(
      modes, [&](std::size_t n) { return data.axes[n].kind == ModeKind::Categories; });
  if (isPermuted(data) ||
      (!labelled && (tensor.order() < 3 || density(tensor.shape(), tensor.entryCount()) > 0.2)))
    return By::Natural;
  if (tensor.entryCount() > kMostEntriesCompared || !canCompare(data, modes)) return By::Busiest;
  const auto longest = std::ranges::max_element(
      modes, {}, [&](std::size_t n) { return isFree(data.axes[n], false) ? tensor.length(n) : 0; });
  const double modularity =
      orderOf(tensor, *longest, partnerAmong(data, modes, longest - modes.begin()), known, job)
          .second;
  return modularity >= kClearCommunities ? By::Similar : By::Busiest;
}

}  // namespace

bool canOrder(const Subject& data, const std::vector<std::size_t>& modes) {
  return std::ranges::any_of(
      modes, [&](std::size_t n) { return isFree(data.axes[n], allNumbers(data, modes)); });
}

bool canCompare(const Subject& data, const std::vector<std::size_t>& modes) {
  const Shape& shape = data.item.shape;
  return canOrder(data, modes) &&
         std::ranges::count_if(modes, [&](std::size_t n) { return shape[n] > 1; }) > 1 &&
         std::ranges::all_of(modes, [&](std::size_t n) { return shape[n] <= kMaxOrderedLength; });
}

bool isPermuted(const Subject& data) {
  const auto permutes = [](const Item& item) { return item.recipe.operation == "permute"; };
  return permutes(data.item) || std::ranges::any_of(data.relatives.above, permutes);
}

std::vector<ModeAxis> orderedAxes(const Subject& data, const std::vector<std::size_t>& modes,
                                  const Ordering& ordering, KnownOrders& known, const Job& job) {
  const bool automatic = ordering.by == By::Automatic;
  const By by = automatic ? bestOrder(data, modes, known, job) : ordering.by;
  std::vector<ModeAxis> axes;
  for (std::size_t k = 0; k < modes.size(); ++k) {
    const std::size_t n = modes[k];
    ModeAxis& axis = axes.emplace_back(data.axes[n]);
    if (by == By::Attribute) {
      if (const AttributePtr found = findAttribute(data.attributes[n], ordering.attribute))
        axis = sortedAxis(axis, *found);
    } else if (by != By::Natural &&
               isFree(axis, !automatic && (by == By::Similar || allNumbers(data, modes)))) {
      axis.order = by == By::Component
                       ? orderByComponent(*ordering.model.value().modelAs<CpModel>(), n, job)
                       : orderOf(*data.tensor, n,
                                 by == By::Similar ? partnerAmong(data, modes, k) : n, known, job)
                             .first;
      if (axis.kind == ModeKind::Numbers) axis.kind = ModeKind::Categories;
    }
  }
  return axes;
}

}  // namespace fibra::gui
