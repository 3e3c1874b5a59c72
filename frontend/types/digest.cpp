// Splits a key into the stretches of words that its digest covers. A stack is a tuple whose first
// element is the array of frames.
#include "frontend/types/digest.h"

#include "frontend/types/layout.h"

namespace corescope {
namespace {

void add_runs(const Type& type, uint32_t offset, bool is_frames, std::vector<DigestRun>& runs) {
  if (!type.is(Kind::tuple)) {
    runs.push_back({offset, layout_size(type) / 8, is_frames || type.is(Kind::string)});
    return;
  }
  for (size_t i = 0; i < type.elements().size(); ++i) {
    add_runs(type.elements()[i], offset + layout_offset(type, i), type.is_stack() && i == 0, runs);
  }
}

}  // namespace

std::vector<DigestRun> digest_runs(const Type& key) {
  std::vector<DigestRun> runs;
  add_runs(key, 0, false, runs);
  return runs;
}

}  // namespace corescope
