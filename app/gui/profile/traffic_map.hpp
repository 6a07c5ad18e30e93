#pragma once

#include "fibra/gui/plots/figure.hpp"
#include "fibra/records/cluster_run.hpp"

namespace fibra::gui {

/// The bytes between each pair of processes as a heat map, with a row for each sender.
class TrafficMap {
 public:
  /// The room that the axis and the legend take beside the square of cells.
  static constexpr double kMargins = 142;

  explicit TrafficMap(const ClusterRun& run);
  void addTo(Figure& figure, const QRectF& room, const Theme& theme) const;

 private:
  /// "3", or "1–16" where a cell holds several.
  QString nameOf(std::size_t cell) const;
  std::uint64_t bytesAt(std::size_t from, std::size_t to) const {
    return bytes_[from * cells_ + to];
  }

  std::size_t processes_;
  std::size_t perCell_;
  std::size_t cells_;  ///< Along a side.
  std::vector<std::uint64_t> bytes_;
};

}  // namespace fibra::gui
