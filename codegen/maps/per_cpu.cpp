// A map of which each CPU has its own copy. Probes only add to it or update it. They still do so
// atomically, since one probe may interrupt another.
#include "codegen/maps/access.h"

namespace corescope {

Reg MapAccess::perform_on(const storage::PerCpu& /*per_cpu*/, MapOp op, Reg /*key*/, Reg value) {
  return perform_in_place(op, value, [&](bool /*adds*/, Block failed) {
    const Reg element = ir_.pointer_helper(
        BPF_FUNC_map_lookup_elem, {ir_.symbol(map_name(index_)), frame_.word(generation())});
    ir_.jump_if(element == 0, failed);  // this never happens, but the verifier demands the test
    ir_.store(element, 1);
    return element + 8;
  });
}

}  // namespace corescope
