// Finds the cycles of a directed graph.
#pragma once

#include <cstdint>
#include <vector>

namespace corescope {

// For each vertex, the vertices that its edges lead to.
using Graph = std::vector<std::vector<uint32_t>>;

// Groups the vertices that can all reach each other; these are the strongly connected components.
// An edge between two groups always leads to the later one.
//
//   0 -> 1, 1 -> 2, 2 -> 1, 2 -> 3   gives   {0}, {1, 2}, {3}
std::vector<std::vector<uint32_t>> strong_components(const Graph& graph);

}  // namespace corescope
