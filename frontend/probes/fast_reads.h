// Where the context of a fast path has what the context of the plain hook had.
#pragma once

#include <optional>

#include "frontend/probes/providers.h"

namespace corescope {

// `read` is a Context node that was built for `plain`. This gives the node with the same value on
// its fast path `fast`, or nothing if that hook cannot have the value.
std::optional<Node> fast_read(const Hook& plain, const Hook& fast, const Node& read,
                              const ProbeEnvironment& environment);

// If `fast` can fire where `plain` does not, this gives the test that tells those firings apart.
std::optional<Node> fast_condition(const Hook& plain, const Hook& fast);

}  // namespace corescope
