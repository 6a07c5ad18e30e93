#include <algorithm>
#include <cmath>
#include <numeric>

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

/// Whether row k and column k stand for one thing. Without labels to tell, they do if most cells
/// have a mirror image.
bool indexTheSame(const Mode& rows, const Mode& columns, const SparseTensor& cells) {
  if (rows.length != columns.length) return false;
  if (rows.labels || columns.labels)
    return rows.labels && columns.labels && *rows.labels == *columns.labels;
  const auto is = cells.indices(0);
  const auto js = cells.indices(1);
  const auto starts = cells.sliceOffsets();
  std::ptrdiff_t lead = 0;
  for (std::size_t e = 0; e < is.size(); e += is.size() / 10'000 + 1) {
    const auto row = js.subspan(starts[js[e]], starts[js[e] + 1] - starts[js[e]]);
    lead += std::ranges::binary_search(row, is[e]) ? 1 : -1;
  }
  return lead > 0;
}

/// Row i is named i, and column j is named `firstColumn` + j. Each name that has a cell gets a
/// vertex, and is added to `names`. Square roots keep a few large values from deciding alone.
Graph graphOf(const SparseTensor& cells, Index firstColumn, Vertices& names, const Job& job) {
  const auto is = cells.indices(0);
  const auto js = cells.indices(1);
  Vertices vertexOf(firstColumn + cells.length(1), kNone);
  for (std::size_t e = 0; e < is.size(); ++e) vertexOf[is[e]] = vertexOf[firstColumn + js[e]] = 0;
  for (Vertex name = 0; name < vertexOf.size(); ++name) {
    if (vertexOf[name] == kNone) continue;
    vertexOf[name] = static_cast<Vertex>(names.size());
    names.push_back(name);
  }
  const auto forEachEdge = [&](const auto& visit) {
    for (std::size_t e = 0; e < is.size(); ++e) {
      job.throwIfStopped();
      const Vertex row = vertexOf[is[e]];
      const Vertex column = vertexOf[firstColumn + js[e]];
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
  const Communities blocks = communitiesOf(graph, job);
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

/// The names `first` … `first + length − 1` as they come, and then those that do not.
OrderPtr orderAmong(const Vertices& names, Index first, Index length) {
  auto order = std::make_shared<IndexOrder>();
  order->bySimilarity = true;
  order->positionOf.assign(length, kNone);
  const auto place = [&](Index index) {
    if (order->positionOf[index] != kNone) return;
    order->positionOf[index] = static_cast<Index>(order->indexAt.size());
    order->indexAt.push_back(index);
  };
  for (const Vertex name : names) {
    if (name >= first && name - first < length) place(name - first);
  }
  for (Index index = 0; index < length; ++index) place(index);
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
  Index firstColumn = tensor.length(first);
  const Graph graph = [&] {
    const SparseTensor cells = matrixOf(tensor, first, second, job);
    if (indexTheSame(tensor.modes()[first], tensor.modes()[second], cells)) firstColumn = 0;
    return graphOf(cells, firstColumn, names, job);
  }();
  Vertices order = inBlocks(graph, 0, job);
  for (Vertex& v : order) v = names[v];
  return {orderAmong(order, 0, tensor.length(first)),
          orderAmong(order, firstColumn, tensor.length(second))};
}

}  // namespace fibra
