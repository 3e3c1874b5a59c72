// Where the context of a fast path has what the context of the plain hook had.
#pragma once

#include <optional>

#include "frontend/probes/providers.h"

namespace corescope {

// `read` is a Context node that was built for the plain hook. This gives the node with the same
// value on `fast`, which came from fast_path(), or nothing if that hook cannot have the value.
std::optional<Node> fast_read(const Hook& fast, const Node& read,
                              const ProbeEnvironment& environment);

}  // namespace corescope
