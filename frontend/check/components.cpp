// This is Kosaraju's algorithm. It uses no recursion, since a script can make a very long path.
#include "frontend/check/components.h"

#include <cstddef>
#include <utility>

namespace corescope {
namespace {

// Searches depth first from `start`, and appends each new vertex to `finished` as it is left.
void search_from(uint32_t start, const Graph& graph, std::vector<bool>& is_seen,
                 std::vector<uint32_t>& finished) {
  if (is_seen[start]) return;
  is_seen[start] = true;
  std::vector<std::pair<uint32_t, size_t>> path = {{start, 0}};  // a vertex and its next edge
  while (!path.empty()) {
    auto& [vertex, edge] = path.back();
    if (edge == graph[vertex].size()) {
      finished.push_back(vertex);
      path.pop_back();
    } else if (const uint32_t next = graph[vertex][edge++]; !is_seen[next]) {
      is_seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
}

}  // namespace

std::vector<std::vector<uint32_t>> strong_components(const Graph& graph) {
  Graph reversed(graph.size());
  std::vector<bool> is_seen(graph.size());
  std::vector<uint32_t> finished;
  for (uint32_t vertex = 0; vertex < graph.size(); ++vertex) {
    for (const uint32_t next : graph[vertex]) reversed[next].push_back(vertex);
    search_from(vertex, graph, is_seen, finished);
  }
  is_seen.assign(graph.size(), false);
  std::vector<std::vector<uint32_t>> components;
  for (auto vertex = finished.rbegin(); vertex != finished.rend(); ++vertex) {
    if (!is_seen[*vertex]) search_from(*vertex, reversed, is_seen, components.emplace_back());
  }
  return components;
}

}  // namespace corescope
