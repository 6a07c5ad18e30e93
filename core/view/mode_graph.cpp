#include "fibra/view/mode_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace fibra {
namespace {

/// The matrix of the two modes, with the sum of the magnitudes in each cell that has any.
SparseTensor matrixOf(const SparseTensor& tensor, std::size_t rows, std::size_t columns,
                      const Job& job) {
  // Sums and products of such magnitudes stay finite.
  constexpr double kLargest = 1e100;
  const auto is = tensor.indices(rows);
  const auto js = tensor.indices(columns);
  Coordinates cells(2);
  for (std::size_t e = 0; e < is.size(); ++e) {
    job.throwIfStopped();
    const double size = std::abs(tensor.values()[e]);
    if (size != 0)
      cells.add(std::array{is[e], js[e]}, std::isfinite(size) ? std::min(size, kLargest) : 1);
  }
  return {unlabelledModes({tensor.length(rows), tensor.length(columns)}), std::move(cells), job};
}

/// For each index of `from`, the index of `to` that has its label or its number, or `kNoVertex`.
Vertices namesakes(const Mode& from, const Mode& to) {
  Vertices found(from.length, kNoVertex);
  if (from.labels && to.labels) {
    std::unordered_map<std::string_view, Index> places;
    for (Index i = 0; i < to.length; ++i) places.emplace((*to.labels)[i], i);
    for (Index i = 0; i < from.length; ++i) {
      if (const auto place = places.extract((*from.labels)[i])) found[i] = place.mapped();
    }
  } else if (!from.labels && !to.labels && from.length == to.length) {
    std::iota(found.begin(), found.end(), Vertex{0});
  }
  return found;
}

/// Judged by a sample of the cells.
bool mostlyMirrored(const SparseTensor& cells, const Vertices& rowOf) {
  Vertices columnOf(cells.length(0), kNoVertex);
  for (Index j = 0; j < rowOf.size(); ++j) {
    if (rowOf[j] != kNoVertex) columnOf[rowOf[j]] = j;
  }
  const auto is = cells.indices(0);
  const auto js = cells.indices(1);
  const auto starts = cells.sliceOffsets();
  std::ptrdiff_t lead = 0;
  for (std::size_t e = 0; e < is.size(); e += is.size() / 10'000 + 1) {
    const Vertex row = rowOf[js[e]];
    const bool mirrored =
        row != kNoVertex &&
        std::ranges::binary_search(js.subspan(starts[row], starts[row + 1] - starts[row]),
                                   columnOf[is[e]]);
    lead += mirrored ? 1 : -1;
  }
  return lead > 0;
}

/// Row i is named i. A column takes the name of its namesake among the rows if the modes have the
/// same labels or the matrix is near to symmetric, and otherwise a name of its own.
Vertices nameColumns(const Mode& rows, const Mode& columns, const SparseTensor& cells) {
  Vertices names(columns.length);
  std::iota(names.begin(), names.end(), Vertex{0});
  if (rows.labels && columns.labels && *rows.labels == *columns.labels) return names;
  const Vertices rowOf = namesakes(columns, rows);
  const bool mirrored = mostlyMirrored(cells, rowOf);
  for (Vertex& name : names)
    name = mirrored && rowOf[name] != kNoVertex ? rowOf[name] : rows.length + name;
  return names;
}

/// Each name that has a cell gets a vertex, and `vertexOf` says which. Square roots keep a few
/// large values from deciding alone.
Graph graphOf(const SparseTensor& cells, const Vertices& columnNames, Vertices& vertexOf,
              const Job& job) {
  const auto is = cells.indices(0);
  const auto js = cells.indices(1);
  vertexOf.assign(cells.length(0) + cells.length(1), kNoVertex);
  for (std::size_t e = 0; e < is.size(); ++e) vertexOf[is[e]] = vertexOf[columnNames[js[e]]] = 0;
  Vertex count = 0;
  for (Vertex& vertex : vertexOf) vertex = vertex == kNoVertex ? vertex : count++;
  const auto forEachEdge = [&](const auto& visit) {
    for (std::size_t e = 0; e < is.size(); ++e) {
      job.throwIfStopped();
      const Vertex row = vertexOf[is[e]];
      const Vertex column = vertexOf[columnNames[js[e]]];
      if (row != column) visit(row, column, std::sqrt(cells.values()[e]));
    }
  };
  Graph graph{std::vector<Graph::Strength>(count), std::vector<std::size_t>(count + 1), {}};
  forEachEdge([&](Vertex row, Vertex column, double weight) {
    graph.strengths[row].row += weight;
    graph.strengths[column].column += weight;
    ++graph.firstEdge[row];
    ++graph.firstEdge[column];
  });
  std::partial_sum(graph.firstEdge.begin(), graph.firstEdge.end(), graph.firstEdge.begin());
  graph.edges.resize(graph.firstEdge.back());
  forEachEdge([&](Vertex row, Vertex column, double weight) {
    graph.edges[--graph.firstEdge[row]] = {column, weight};
    graph.edges[--graph.firstEdge[column]] = {row, weight};
  });
  return graph;
}

}  // namespace

ModeGraph::ModeGraph(const SparseTensor& tensor, std::size_t first, std::size_t second,
                     const Job& job) {
  const auto [rows, columns] = std::minmax(first, second);
  const SparseTensor cells = matrixOf(tensor, rows, columns, job);
  Vertices names = nameColumns(tensor.modes()[rows], tensor.modes()[columns], cells);
  Vertices vertices;
  graph_ = graphOf(cells, names, vertices, job);
  for (Vertex& name : names) name = vertices[name];
  vertices.resize(tensor.length(rows));
  vertexOf_ = {std::move(vertices), std::move(names)};
  if (first > second) std::swap(vertexOf_[0], vertexOf_[1]);
}

std::array<OrderPtr, 2> ModeGraph::orders(const Vertices& sequence, const std::string& caption,
                                          const Vertices& communities) const {
  Vertices ranks(graph_.size());
  for (Vertex k = 0; k < sequence.size(); ++k) ranks[sequence[k]] = k;
  const auto orderOf = [&](const Vertices& vertices) {
    const auto of = [&](const Vertices& table, Index i) {
      return vertices[i] == kNoVertex ? kNoVertex : table[vertices[i]];
    };
    const auto order = orderBy(static_cast<Index>(vertices.size()), caption,
                               [&](Index a, Index b) { return of(ranks, a) < of(ranks, b); });
    for (Index i = 0; !communities.empty() && i < vertices.size(); ++i)
      order->groups.push_back(of(communities, i));
    return order;
  };
  return {orderOf(vertexOf_[0]), orderOf(vertexOf_[1])};
}

}  // namespace fibra
