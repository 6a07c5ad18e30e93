#include "fibra/view/communities.hpp"

#include <deque>
#include <numeric>

namespace fibra {
namespace {

constexpr std::size_t kMostSweeps = 12;
constexpr int kMostLevels = 16;

/// By vertex.
using Groups = std::vector<Vertex>;

/// Adds up the weights of edges by the group that they lead to.
class GroupWeights {
 public:
  explicit GroupWeights(std::size_t groups) : slots_(groups) {}

  void add(std::span<const Graph::Edge> edges, const Groups& groups) {
    for (const auto& [to, weight] : edges) {
      Vertex& slot = slots_[groups[to]];
      if (slot == 0) {
        sums_.push_back({groups[to], 0});
        slot = static_cast<Vertex>(sums_.size());
      }
      sums_[slot - 1].weight += weight;
    }
  }
  double of(Vertex group) const { return slots_[group] == 0 ? 0 : sums_[slots_[group] - 1].weight; }
  std::span<const Graph::Edge> sums() const { return sums_; }
  void clear() {
    for (const Graph::Edge& sum : sums_) slots_[sum.to] = 0;
    sums_.clear();
  }

 private:
  std::vector<Vertex> slots_;  ///< From 1; 0 for a group that has no sum.
  std::vector<Graph::Edge> sums_;
};

double totalWeight(const Graph& graph) {
  double total = 0;
  for (const Graph::Strength& strength : graph.strengths) total += strength.row;
  return total;
}

/// Moves each vertex to the group that raises the modularity most, and then looks again at the
/// neighbours that it has left outside.
void moveVertices(const Graph& graph, Groups& groups, const Job& job) {
  const double total = totalWeight(graph);
  std::vector<Graph::Strength> held(graph.size());
  std::deque<Vertex> queue;
  for (Vertex v = 0; v < graph.size(); ++v) {
    held[groups[v]].add(graph.strengths[v]);
    queue.push_back(v);
  }
  std::vector<bool> queued(graph.size(), true);
  GroupWeights weights(graph.size());
  for (std::size_t read = 0; !queue.empty() && read <= kMostSweeps * graph.edges.size();) {
    job.throwIfStopped();
    const Vertex v = queue.front();
    queue.pop_front();
    queued[v] = false;
    read += graph.edgesOf(v).size();

    const Graph::Strength& own = graph.strengths[v];
    const auto gain = [&](Vertex group, double weight) {
      return weight - (own.row * held[group].column + own.column * held[group].row) / total;
    };
    weights.add(graph.edgesOf(v), groups);
    held[groups[v]].add(own, -1);
    Vertex best = groups[v];
    // A gain within the rounding error is none.
    double bestGain = gain(best, weights.of(best)) + 1e-9 * own.total();
    for (const auto& [group, weight] : weights.sums()) {
      if (gain(group, weight) <= bestGain) continue;
      best = group;
      bestGain = gain(group, weight);
    }
    weights.clear();
    held[best].add(own);
    if (best == groups[v]) continue;
    groups[v] = best;
    for (const Graph::Edge& edge : graph.edgesOf(v)) {
      if (groups[edge.to] == best || queued[edge.to]) continue;
      queued[edge.to] = true;
      queue.push_back(edge.to);
    }
  }
}

/// Makes a node of each group, and numbers the groups afresh, without gaps.
Communities contract(const Graph& graph, Groups& groups, const Job& job) {
  Communities result;
  std::vector<Vertex> numbers(graph.size(), graph.size());
  for (Vertex v = 0; v < graph.size(); ++v) {
    Vertex& number = numbers[groups[v]];
    if (number == graph.size()) {
      number = static_cast<Vertex>(result.members.size());
      result.members.emplace_back();
    }
    groups[v] = number;
    result.members[number].push_back(v);
  }
  const double total = totalWeight(graph);
  GroupWeights weights(result.members.size());
  for (Vertex group = 0; group < result.members.size(); ++group) {
    Graph::Strength held;
    for (const Vertex v : result.members[group]) {
      job.throwIfStopped();
      held.add(graph.strengths[v]);
      weights.add(graph.edgesOf(v), groups);
    }
    for (const Graph::Edge& link : weights.sums()) {
      if (link.to != group) result.links.edges.push_back(link);
    }
    result.links.closeVertex(held);
    if (total > 0)
      result.modularity += (weights.of(group) / 2 - held.row * held.column / total) / total;
    weights.clear();
  }
  return result;
}

Groups groupsOf(const Graph& graph, int levels, const Job& job) {
  Groups groups(graph.size());
  std::iota(groups.begin(), groups.end(), Vertex{0});
  if (levels == 0 || graph.edges.empty()) return groups;
  moveVertices(graph, groups, job);
  const Graph coarse = contract(graph, groups, job).links;
  if (coarse.size() == graph.size()) return groups;
  const Groups above = groupsOf(coarse, levels - 1, job);
  for (Vertex& group : groups) group = above[group];
  moveVertices(graph, groups, job);
  return groups;
}

}  // namespace

Communities findCommunities(const Graph& graph, const Job& job) {
  Groups groups = groupsOf(graph, kMostLevels, job);
  return contract(graph, groups, job);
}

}  // namespace fibra
