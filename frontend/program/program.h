// A checked program: what runs, where it runs, and where its maps live.
#pragma once

#include <map>

#include "frontend/program/hook.h"
#include "frontend/program/node.h"
#include "frontend/program/settings.h"

namespace corescope {

// Where a map lives. A *slot* is a word that is non-zero if the key is present, and then the value.
enum class Storage {
  local,     // in the evaluator: the kernel never touches it
  mapped,    // `capacity` slots in the shared memory, indexed by the key (0 if keyless)
  per_cpu,   // the same slots in a per-CPU array; the kernel only adds to them or updates them
  hash,      // laid out as hash_layout.h says; the empty key is one zero word
  lru_hash,  // a hash that evicts an old key when it is full
  // Task storage, keyed by the current tid, which user space never reads. The slot word is tid + 1,
  // so a thread that changes its tid in exec finds nothing. The idle tasks all have tid 0, and
  // share one slot in the shared memory.
  task,
};

struct Map {
  std::string name;  // with its `@`
  Span span;
  Type key;    // the empty tuple if it has none; a tuple if it has several
  Type value;  // a summary for an aggregation
  bool printed_at_exit = true;
  // These say what to do with two keys that print alike, such as two addresses in one function.
  bool is_counter = false;      // the script adds to its plain values, so theirs can be added up
  bool is_overwritten = false;  // the script never reads a key, so equal values say the same

  Storage storage = Storage::local;
  std::string storage_reason;
  uint64_t capacity = 0;
  bool preallocated = false;  // declared by the script
  // The kernel writes one of two generations, chosen by the word at `generation_offset`. User space
  // flips that word, waits for running programs and moves the idle generation into a local map, on
  // which it does everything else.
  bool windowed = false;
  bool additive = false;   // the kernel only adds to it, so moving a plain value adds too
  bool exclusive = false;  // per_cpu, and no writer can interrupt another, so atomics are needless

  // These are for hashes.
  bool digested = false;       // the kernel's key is a digest of the script's (types/digest.h)
  bool loses_entries = false;  // entries are deleted or replaced while probes run
  bool guarded = false;        // against the reuse of its elements (codegen/guarded_hash.h)
  bool counted = false;        // the shared memory holds the number of its keys
  bool listed = false;         // guarded, counted, and with a key list (codegen/key_list.h)
  bool sharded = false;        // a busy key gets a share for each CPU (codegen/shards.h)
  std::map<MapOp, uint32_t> services;  // into Program::services, for user space's own operations

  uint32_t generation_offset = 0;
  uint32_t slots_offset = 0;  // mapped and task; the second generation's slots follow the first's
  uint32_t slot_stride = 0;

  bool is_hash() const { return storage == Storage::hash || storage == Storage::lru_hash; }
  // Whether an assignment takes more than one store, as that of a string or a tuple does.
  bool is_replaced_whole() const {
    return !value.is_scalar() && !value.is(Kind::floating) && !value.is(Kind::summary);
  }
  bool is_keyless() const { return key.is(Kind::tuple) && key.elements().empty(); }
};

// One block of a script, checked for one hook or for several that look alike to it.
struct Handler {
  Node body;
  Span span;
  std::vector<uint32_t> maps;  // that it uses
};

// Work that one side hands to the other. `inputs` is a tuple, and Input reads its elements.
struct Handoff {
  Type inputs;
  Node body;
  std::vector<uint32_t> maps;
};

// When one of the hooks fires, the handlers run in order.
struct Case {
  std::vector<uint32_t> hooks;
  std::vector<uint32_t> handlers;
};

// One BPF program, or one event of the evaluator. All its hooks are of one kind. With several
// hooks, it learns which fired from the attach cookie, which is the hook's index. System calls have
// no cookie, and are the only kind with several cases: one attachment dispatches on their number.
struct Entry {
  HookSite site;  // of its first hook
  std::vector<Case> cases;
  // Keeps a stdlib map current. It ignores the gate, and as an iterator it runs before `begin`.
  bool is_library = false;

  const HookKind& kind() const { return kind_of(site); }
  template <typename Site>
  bool is() const {
    return std::holds_alternative<Site>(site);
  }
};

struct Counter {
  std::string name;
  PerfEvent event;
};

// Offsets in task_struct. Loading from there costs a fraction of a helper's call.
struct TaskFields {
  uint32_t pid, tgid, comm;
};

struct Program {
  Settings settings;
  Target target;
  uint32_t possible_cpus = 1;
  uint32_t stack_frames = 0;  // the most that this kernel walks
  std::optional<TaskFields> task_fields;
  uint32_t probe_count = 0;  // for the banner

  std::vector<Hook> hooks;
  std::vector<Handler> handlers;
  std::vector<Entry> kernel_entries;
  std::vector<Entry> user_entries;
  std::vector<Handoff> outputs;
  std::vector<Handoff> services;
  std::vector<Map> maps;  // in the order of their names
  std::vector<Type> variables;
  std::vector<Counter> counters;
  std::vector<Span> sites;  // one for each source line that has code

  uint32_t ring_bytes = 0;  // 0 if there is no output from the kernel
  uint32_t mailbox_offset = 0;
  uint32_t shared_bytes = 0;  // without the censuses of hash_layout.h

  bool needs_kernel() const { return !kernel_entries.empty() || !services.empty(); }
};

}  // namespace corescope
