// An entry is one BPF program, or one event of the evaluator. Loading and attaching a program is
// slow, so hooks share one wherever their kind allows it:
//
//   kprobe:vfs_* { @ = count(); }        one program, attached to each function
//   tracepoint:syscalls:sys_enter_* { }  one program and one attachment; it branches on the call
//   fentry:vfs_* { @ = count(); }        one program for each function
#include <map>

#include "frontend/lower/equal_handlers.h"
#include "frontend/lower/lower.h"

namespace corescope {
namespace {

// Before Linux 6.6 a jump reaches over at most 32,767 instructions, which limits how many different
// handlers one program can branch to.
constexpr size_t most_dispatched_cases = 64;

}  // namespace

void make_entries(CheckedScript& script, const Kernel& kernel) {
  share_equal_handlers(script);
  Program& program = script.program;
  using Group = std::pair<const HookKind*, bool>;  // stdlib/'s probes never share with the script's
  struct CasePlace {
    size_t entry, index;
  };
  std::map<std::pair<Group, std::vector<uint32_t>>, CasePlace> cases;
  std::map<Group, size_t> dispatchers;  // the entry that still has room for more cases
  for (const auto& [index, handlers, is_library] : script.triggers) {
    const Hook& hook = program.hooks[index];
    const HookKind& kind = hook.kind();
    const Group group = {&kind, is_library};
    const bool in_kernel = kind.runs_in_kernel() && kernel.runs_programs();
    std::vector<Entry>& entries = in_kernel ? program.kernel_entries : program.user_entries;
    const auto alike = cases.find({group, handlers});
    if (alike != cases.end() && in_kernel && kind.sharing != HookSharing::none) {
      entries[alike->second.entry].cases[alike->second.index].hooks.push_back(index);
      continue;
    }
    size_t entry = entries.size();
    if (kind.sharing == HookSharing::system_call) {
      size_t& open = dispatchers.try_emplace(group, entry).first->second;
      if (open < entry && entries[open].cases.size() == most_dispatched_cases) open = entry;
      entry = open;
    }
    if (entry == entries.size()) entries.push_back({.site = hook.site, .is_library = is_library});
    cases[{group, handlers}] = {entry, entries[entry].cases.size()};
    entries[entry].cases.push_back({{index}, handlers});
  }
}

}  // namespace corescope
