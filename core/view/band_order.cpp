#include <algorithm>
#include <numeric>

#include "fibra/view/mode_graph.hpp"

namespace fibra {
namespace {

/// Breadth-first searches that visit the neighbours of least degree first.
class Search {
 public:
  explicit Search(const Graph& graph) : graph_(graph), levels_(graph.size(), kNoVertex) {}

  std::size_t degree(Vertex v) const { return graph_.edgesOf(v).size(); }
  bool hasReached(Vertex v) const { return levels_[v] != kNoVertex; }

  /// The component of `start`, from one of its far ends (George and Liu).
  Vertices fromPeriphery(Vertex start, const Job& job) {
    Vertices visited = from(start, job);
    for (Vertex depth = 0; levels_[visited.back()] > depth;) {
      depth = levels_[visited.back()];
      const Vertex far = std::ranges::min(
          visited, {}, [&](Vertex v) { return std::pair(levels_[v] != depth, degree(v)); });
      for (const Vertex v : visited) levels_[v] = kNoVertex;
      visited = from(far, job);
    }
    return visited;
  }

 private:
  Vertices from(Vertex start, const Job& job) {
    Vertices queue{start};
    levels_[start] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      job.throwIfStopped();
      const auto known = std::ssize(queue);
      for (const Graph::Edge& edge : graph_.edgesOf(queue[next])) {
        if (hasReached(edge.to)) continue;
        levels_[edge.to] = levels_[queue[next]] + 1;
        queue.push_back(edge.to);
      }
      std::ranges::sort(queue.begin() + known, queue.end(), {},
                        [&](Vertex v) { return std::pair(degree(v), v); });
    }
    return queue;
  }

  const Graph& graph_;
  Vertices levels_;
};

}  // namespace

std::array<OrderPtr, 2> narrowestBand(const SparseTensor& tensor, std::size_t first,
                                      std::size_t second, const Job& job) {
  const ModeGraph modes(tensor, first, second, job);
  Search search(modes.graph());
  Vertices starts(modes.graph().size());
  std::iota(starts.begin(), starts.end(), Vertex{0});
  std::ranges::stable_sort(starts, {}, [&](Vertex v) { return search.degree(v); });
  Vertices sequence;
  for (const Vertex start : starts) {
    if (!search.hasReached(start))
      std::ranges::copy(search.fromPeriphery(start, job), std::back_inserter(sequence));
  }
  std::ranges::reverse(sequence);
  return modes.orders(sequence, ", as a band");
}

}  // namespace fibra
