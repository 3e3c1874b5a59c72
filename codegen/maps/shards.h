// Spreads the updates of a busy key over the CPUs.
//
// If 64 CPUs add to one element, its cache line moves for every event. A copy of every key for
// every CPU would end that, but would take 64 times the memory. So a key starts as one element,
// whose *home word* names the CPU that updated it last. Once that word has changed hands many
// times, the key gets *shards*: from then on each CPU only reads the element, and updates a share
// of its own in the hash `map_N_shards`. User space adds the shares to the element's value.
#pragma once

#include "codegen/frame.h"

namespace corescope {

// The address of the value that this CPU should update, given the key's element in map `index`.
Reg own_share(Frame& frame, uint32_t index, Reg element);

}  // namespace corescope
