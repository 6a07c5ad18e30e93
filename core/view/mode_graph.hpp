#pragma once

#include <array>

#include "fibra/view/communities.hpp"
#include "fibra/view/index_order.hpp"

namespace fibra {

using Vertices = std::vector<Vertex>;
inline constexpr Vertex kNoVertex = UINT32_MAX;

/// The indices of two modes, joined where they share an entry. Modes that index the same things, as
/// those of a graph do, share their vertices.
class ModeGraph {
 public:
  ModeGraph(const SparseTensor& tensor, std::size_t first, std::size_t second, const Job& job);

  const Graph& graph() const { return graph_; }

  /// For the two modes, from an order of all vertices and perhaps a community for each vertex.
  /// Empty indices come last.
  std::array<OrderPtr, 2> orders(const Vertices& sequence, const std::string& caption,
                                 const Vertices& communities = {}) const;

 private:
  Graph graph_;
  std::array<Vertices, 2> vertexOf_;  ///< By index.
};

}  // namespace fibra
