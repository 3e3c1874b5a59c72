// The first parts of a key, which pick some of a map's entries for a loop or for `delete`. If @m
// has the keys (1, "a"), (1, "b") and (2, "a"), then `@m[1]` picks the first two. A map finds only
// whole keys, so each entry is tested.
#pragma once

#include <vector>

#include "frontend/check/checker.h"

namespace corescope {

// Gives the parts, which `statements` then computes once. It gives none if they are a whole key.
std::vector<Node> key_prefix(Checker& checker, const MapPlace& place,
                             std::vector<Node>& statements);

// Makes an Each over a map's entries pass over those whose keys do not start with these parts.
void limit_to_prefix(Checker& checker, Node& each, const std::vector<Node>& prefix);

}  // namespace corescope
