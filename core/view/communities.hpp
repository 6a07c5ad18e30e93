#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "fibra/base/job.hpp"

namespace fibra {

using Vertex = std::uint32_t;

/// A weighted graph without loops. Each edge is listed at both its ends.
struct Graph {
  struct Edge {
    Vertex to;
    double weight;
  };
  /// The weight of a vertex's edges as a row and as a column. By chance alone, u and v would be
  /// joined with the weight (u.row · v.column + v.row · u.column) / Σ row.
  struct Strength {
    double row = 0;
    double column = 0;

    double total() const { return row + column; }
    void add(const Strength& other, double times = 1) {
      row += times * other.row;
      column += times * other.column;
    }
  };

  std::vector<Strength> strengths;
  std::vector<std::size_t> firstEdge{0};
  std::vector<Edge> edges;

  Vertex size() const { return static_cast<Vertex>(strengths.size()); }
  std::span<const Edge> edgesOf(Vertex v) const {
    return std::span(edges).subspan(firstEdge[v], firstEdge[v + 1] - firstEdge[v]);
  }
  /// Makes a vertex of the edges added since the last one.
  void closeVertex(Strength strength) {
    strengths.push_back(strength);
    firstEdge.push_back(edges.size());
  }
};

/// Groups of vertices that are joined more strongly than chance would have it.
struct Communities {
  std::vector<std::vector<Vertex>> members;
  Graph links;  ///< With a vertex for each community.
  /// The share of the weight that lies within communities, less the share expected by chance.
  double modularity = 0;
};

/// The Louvain method, refined at each level on the way back down. The same graph always gives the
/// same result, and each level reads the edges a bounded number of times.
Communities findCommunities(const Graph& graph, const Job& job = {});

}  // namespace fibra
