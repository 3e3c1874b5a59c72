// The code for a hash that is keyed by digests (frontend/types/digest.h).
#pragma once

#include <optional>

#include "codegen/frame.h"

namespace corescope {

// The address of the digest of a key of the map with this index.
Reg digest_of(Frame& frame, uint32_t index, Reg key);

// A digest cannot be turned back into its key, so a new element brings the key along. All else in
// it is zero, but for the `value` of a plain hash.
Reg digested_element(Frame& frame, const Map& map, Reg key, const std::optional<Reg>& value = {});

}  // namespace corescope
