#include "system/arch/processor.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include <algorithm>

#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// Since Linux 5.1, a new system call gets the same number on every processor.
constexpr std::string_view shared_system_calls =
    "424:pidfd_send_signal io_uring_setup io_uring_enter io_uring_register open_tree "
    "move_mount fsopen fsconfig fsmount fspick pidfd_open clone3 close_range openat2 "
    "pidfd_getfd faccessat2 process_madvise epoll_pwait2 mount_setattr quotactl_fd "
    "landlock_create_ruleset landlock_add_rule landlock_restrict_self memfd_secret "
    "process_mrelease futex_waitv 450:set_mempolicy_home_node cachestat fchmodat2 "
    "map_shadow_stack futex_wake futex_wait futex_requeue statmount listmount "
    "lsm_get_self_attr lsm_set_self_attr lsm_list_modules mseal setxattrat getxattrat "
    "listxattrat removexattrat open_tree_attr file_getattr file_setattr ";

void add_system_calls(std::string_view list, std::vector<std::string>& names) {
  for (const std::string& entry : split(list, ' ')) {
    if (entry.empty()) continue;
    names.resize(leading_number<size_t>(entry).value_or(names.size()));
    names.push_back(entry.substr(entry.find(':') + 1));
  }
}

}  // namespace

uint32_t stated_base_mhz() {
#if defined(__x86_64__)
  constexpr unsigned frequency_leaf = 0x16;
  unsigned base = 0, unused = 0;
  if (__get_cpuid(frequency_leaf, &base, &unused, &unused, &unused) != 0) return base & 0xffff;
#endif
  return 0;
}

std::optional<uint32_t> register_offset(std::string_view name) {
  for (const auto& [alias, meaning] : native_processor.register_aliases) {
    if (name == alias) name = meaning;
  }
  for (uint32_t index = 0; index < native_processor.registers.size(); index++) {
    const std::string_view known = native_processor.registers[index];
    // The kernel's own listings call arm64's x0 "r0".
    const bool respelled =
        known[0] == 'x' && name.starts_with('r') && name.substr(1) == known.substr(1);
    if (name == known || respelled) return 8 * index;
  }
  return std::nullopt;
}

uint32_t system_call_argument_offset(uint32_t index) {
  return register_offset(native_processor.system_call_arguments[index]).value();
}

uint32_t system_call_number_offset() {
  return register_offset(native_processor.system_call_number).value();
}

std::vector<std::string> system_call_names(std::string_view processor) {
  std::vector<std::string> names;
  for (const Processor* known : all_processors) {
    if (known->name != processor) continue;
    add_system_calls(known->system_calls, names);
    add_system_calls(shared_system_calls, names);
    return names;
  }
  constexpr size_t numbered_calls = 1024;
  while (names.size() < numbered_calls) names.push_back("syscall_" + std::to_string(names.size()));
  return names;
}

}  // namespace corescope
