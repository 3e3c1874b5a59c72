// The native system calls: those of the headers that we were built with, and newer ones.
#include <asm/unistd.h>

#include "system/kernel/kernel.h"

namespace corescope {

const std::vector<std::string>& system_call_names() {
  struct Call {
    const char* name;
    size_t number;
  };
  static constexpr Call calls[] = {
#define CALL(name) {#name, __NR_##name},
#include "system/system_calls.inc"
#undef CALL
#ifdef __x86_64__
      {"uretprobe", 335},
      {"uprobe", 336},
#endif
      // Since Linux 5.1 a new call has one number on all the architectures that we run on.
      {"cachestat", 451},
      {"fchmodat2", 452},
      {"map_shadow_stack", 453},
      {"futex_wake", 454},
      {"futex_wait", 455},
      {"futex_requeue", 456},
      {"statmount", 457},
      {"listmount", 458},
      {"lsm_get_self_attr", 459},
      {"lsm_set_self_attr", 460},
      {"lsm_list_modules", 461},
      {"mseal", 462},
      {"setxattrat", 463},
      {"getxattrat", 464},
      {"listxattrat", 465},
      {"removexattrat", 466},
      {"open_tree_attr", 467},
      {"file_getattr", 468},
      {"file_setattr", 469},
  };
  static const std::vector<std::string> names = [] {
    std::vector<std::string> result;
    for (const Call& call : calls) {
      if (call.number >= result.size()) result.resize(call.number + 1);
      result[call.number] = call.name;
    }
    return result;
  }();
  return names;
}

}  // namespace corescope
