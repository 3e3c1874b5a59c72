// Packs a value as frontend/types/packed_text.h describes.
#pragma once

#include "codegen/frame.h"

namespace corescope {

// Fills the buffer at `to` with the parts of the tuple at `from`. What does not fit is cut off, and
// that is counted as a loss at `site`.
void pack_into(Frame& frame, const Type& tuple, Reg from, const Type& buffer, Reg to, Reg site);

}  // namespace corescope
