#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "fibra/view/communities.hpp"
#include "fibra/view/index_order.hpp"

namespace fibra {
namespace {

/// Blocks, the blocks within them, and one level more.
constexpr int kDepth = 3;
/// The modularity at which a block is taken to hold smaller ones.
constexpr double kClearSplit = 0.3;
constexpr Vertex kNone = UINT32_MAX;

using Vertices = std::vector<Vertex>;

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

/// For each index of `from`, the index of `to` that has its label or its number, or `kNone`.
Vertices namesakes(const Mode& from, const Mode& to) {
  Vertices found(from.length, kNone);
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
  Vertices columnOf(cells.length(0), kNone);
  for (Index j = 0; j < rowOf.size(); ++j) {
    if (rowOf[j] != kNone) columnOf[rowOf[j]] = j;
  }
  const auto is = cells.indices(0);
  const auto js = cells.indices(1);
  const auto starts = cells.sliceOffsets();
  std::ptrdiff_t lead = 0;
  for (std::size_t e = 0; e < is.size(); e += is.size() / 10'000 + 1) {
    const Vertex row = rowOf[js[e]];
    const bool mirrored =
        row != kNone &&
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
    name = mirrored && rowOf[name] != kNone ? rowOf[name] : rows.length + name;
  return names;
}

/// Each name that has a cell gets a vertex, and is added to `names`. Square roots keep a few large
/// values from deciding alone.
Graph graphOf(const SparseTensor& cells, const Vertices& columnNames, Vertices& names,
              const Job& job) {
  const auto is = cells.indices(0);
  const auto js = cells.indices(1);
  Vertices vertexOf(cells.length(0) + cells.length(1), kNone);
  for (std::size_t e = 0; e < is.size(); ++e) vertexOf[is[e]] = vertexOf[columnNames[js[e]]] = 0;
  for (Vertex name = 0; name < vertexOf.size(); ++name) {
    if (vertexOf[name] == kNone) continue;
    vertexOf[name] = static_cast<Vertex>(names.size());
    names.push_back(name);
  }
  const auto forEachEdge = [&](const auto& visit) {
    for (std::size_t e = 0; e < is.size(); ++e) {
      job.throwIfStopped();
      const Vertex row = vertexOf[is[e]];
      const Vertex column = vertexOf[columnNames[js[e]]];
      if (row != column) visit(row, column, std::sqrt(cells.values()[e]));
    }
  };
  Graph graph{
      std::vector<Graph::Strength>(names.size()), std::vector<std::size_t>(names.size() + 1), {}};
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

Vertices strongestFirst(const Graph& graph) {
  Vertices order(graph.size());
  std::iota(order.begin(), order.end(), Vertex{0});
  std::ranges::stable_sort(order, std::greater(),
                           [&](Vertex v) { return graph.strengths[v].total(); });
  return order;
}

/// From the strongest vertex, always on to the one most closely tied to the last.
Vertices chainOf(const Graph& graph) {
  Vertices chain;
  std::vector<bool> placed(graph.size());
  for (Vertex next : strongestFirst(graph)) {
    while (!placed[next]) {
      placed[next] = true;
      chain.push_back(next);
      double closest = 0;
      for (const auto& [to, weight] : graph.edgesOf(chain.back())) {
        const double tie = weight / std::sqrt(graph.strengths[to].total());
        if (placed[to] || tie <= closest) continue;
        closest = tie;
        next = to;
      }
    }
  }
  return chain;
}

/// The graph among `members`. `places` is `kNone` throughout, before and after.
Graph partOf(const Graph& graph, const Vertices& members, Vertices& places) {
  for (Vertex k = 0; k < members.size(); ++k) places[members[k]] = k;
  Graph part;
  for (const Vertex v : members) {
    double inside = 0;
    for (const auto& [to, weight] : graph.edgesOf(v)) {
      if (places[to] == kNone) continue;
      part.edges.push_back({places[to], weight});
      inside += weight;
    }
    Graph::Strength strength;
    if (inside > 0) strength.add(graph.strengths[v], inside / graph.strengths[v].total());
    part.closeVertex(strength);
  }
  for (const Vertex v : members) places[v] = kNone;
  return part;
}

Vertices inBlocks(const Graph& graph, int depth, const Job& job) {
  if (depth == kDepth || graph.edges.empty()) return strongestFirst(graph);
  const Communities blocks = findCommunities(graph, job);
  if (depth > 0 && blocks.modularity < kClearSplit) return strongestFirst(graph);
  Vertices order;
  Vertices places(graph.size(), kNone);
  for (const Vertex block : chainOf(blocks.links)) {
    const Vertices& members = blocks.members[block];
    for (const Vertex k : inBlocks(partOf(graph, members, places), depth + 1, job))
      order.push_back(members[k]);
  }
  return order;
}

/// By the ranks of the indices' names. Those without a rank come last.
OrderPtr orderBy(const Vertices& names, const Vertices& ranks) {
  auto order = std::make_shared<IndexOrder>(IndexOrder{names, names, ", by similarity"});
  std::iota(order->indexAt.begin(), order->indexAt.end(), Index{0});
  std::ranges::stable_sort(order->indexAt, {}, [&](Index index) { return ranks[names[index]]; });
  for (Index at = 0; at < names.size(); ++at) order->positionOf[order->indexAt[at]] = at;
  return order;
}

}  // namespace

std::array<OrderPtr, 2> similarTogether(const SparseTensor& tensor, std::size_t first,
                                        std::size_t second, const Job& job) {
  if (first > second) {
    const auto orders = similarTogether(tensor, second, first, job);
    return {orders[1], orders[0]};
  }
  Vertices names;
  Vertices columnNames;
  const Graph graph = [&] {
    const SparseTensor cells = matrixOf(tensor, first, second, job);
    columnNames = nameColumns(tensor.modes()[first], tensor.modes()[second], cells);
    return graphOf(cells, columnNames, names, job);
  }();
  Vertices ranks(tensor.length(first) + tensor.length(second), kNone);
  Vertex rank = 0;
  for (const Vertex v : inBlocks(graph, 0, job)) ranks[names[v]] = rank++;
  Vertices rowNames(tensor.length(first));
  std::iota(rowNames.begin(), rowNames.end(), Vertex{0});
  return {orderBy(rowNames, ranks), orderBy(columnNames, ranks)};
}

}  // namespace fibra
