#include <algorithm>
#include <cmath>
#include <numeric>

#include "fibra/view/communities.hpp"
#include "fibra/view/index_order.hpp"
#include "fibra/view/mode_graph.hpp"

namespace fibra {
namespace {

/// Blocks, the blocks within them, and one level more.
constexpr int kDepth = 3;
/// The modularity at which a block is taken to hold smaller ones.
constexpr double kClearSplit = 0.3;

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

/// The graph among `members`. `places` is `kNoVertex` throughout, before and after.
Graph partOf(const Graph& graph, const Vertices& members, Vertices& places) {
  for (Vertex k = 0; k < members.size(); ++k) places[members[k]] = k;
  Graph part;
  for (const Vertex v : members) {
    double inside = 0;
    for (const auto& [to, weight] : graph.edgesOf(v)) {
      if (places[to] == kNoVertex) continue;
      part.edges.push_back({places[to], weight});
      inside += weight;
    }
    Graph::Strength strength;
    if (inside > 0) strength.add(graph.strengths[v], inside / graph.strengths[v].total());
    part.closeVertex(strength);
  }
  for (const Vertex v : members) places[v] = kNoVertex;
  return part;
}

Vertices inBlocks(const Graph& graph, const Communities& blocks, int depth, const Job& job) {
  Vertices order;
  Vertices places(graph.size(), kNoVertex);
  for (const Vertex block : chainOf(blocks.links)) {
    const Vertices& members = blocks.members[block];
    const Graph part = partOf(graph, members, places);
    const Communities inner =
        depth < kDepth && !part.edges.empty() ? findCommunities(part, job) : Communities();
    for (const Vertex k : inner.modularity < kClearSplit ? strongestFirst(part)
                                                         : inBlocks(part, inner, depth + 1, job))
      order.push_back(members[k]);
  }
  return order;
}

}  // namespace

std::array<OrderPtr, 2> similarTogether(const SparseTensor& tensor, std::size_t first,
                                        std::size_t second, const Job& job, double* modularity) {
  const ModeGraph modes(tensor, first, second, job);
  const Graph& graph = modes.graph();
  if (graph.edges.empty()) return modes.orders(strongestFirst(graph), ", by similarity");
  const Communities blocks = findCommunities(graph, job);
  if (modularity != nullptr) *modularity = blocks.modularity;
  Vertices communities(graph.size());
  Vertex number = 0;
  for (const Vertex block : chainOf(blocks.links)) {
    for (const Vertex v : blocks.members[block]) communities[v] = number;
    ++number;
  }
  return modes.orders(inBlocks(graph, blocks, 1, job), ", by similarity", communities);
}

}  // namespace fibra
