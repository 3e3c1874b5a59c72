// A Program is a checked script: what code runs, where it runs, and where its maps are stored. The
// front end builds it, and the code generator and the runtime read it. Its parts refer to each
// other by their indexes in the vectors of Program.
//
//   tracepoint:sched:sched_wakeup, tracepoint:sched:sched_waking { printf("%d\n", pid); }
//
// This script has two Hooks, one for each place that it attaches to. The block becomes a Handler.
// An Entry is the BPF program that runs the handler when a hook fires. The formatting of the printf
// becomes an output, a Handoff that user space runs.
#pragma once

#include "frontend/program/hook.h"
#include "frontend/program/node.h"
#include "frontend/program/settings.h"
#include "frontend/program/storage.h"

namespace corescope {

// What `let @name = lruhash(N);` and its like ask for, besides the capacity.
struct MapRequest {
  bool is_preallocated = true;
  bool evicts = false;
};

struct Map {
  std::string name;  // with its `@`
  Span span;
  Type key;  // the empty tuple if it has none; a tuple if it has several
  Type value;
  bool printed_at_exit = true;
  // These say what to do with two keys that print alike, such as two addresses in one function.
  bool is_counter = false;      // the script adds to its plain values, so theirs can be added up
  bool is_overwritten = false;  // the script never reads a key, so equal values say the same

  std::optional<MapRequest> declared;
  uint64_t capacity = 0;
  Storage storage;
  std::string storage_reason;

  template <typename Place>
  const Place* stored_in() const {
    return std::get_if<Place>(&storage);
  }
  bool is_local() const { return stored_in<storage::Local>() != nullptr; }
  bool has_windows() const { return windows_of(storage) != nullptr; }
  uint32_t generations() const { return has_windows() ? 2 : 1; }
  bool is_preallocated() const { return declared && declared->is_preallocated; }
  bool evicts() const { return !is_local() && declared && declared->evicts; }
  // Whether an assignment takes more than one store, as that of a string or a tuple does.
  bool is_replaced_whole() const {
    return !value.is_scalar() && !value.is(Kind::floating) && !value.is(Kind::aggregation);
  }
  bool is_keyless() const { return key.is(Kind::tuple) && key.elements().empty(); }
};

// One block of the script, checked for one hook. Hooks that make no difference to the block share a
// Handler.
struct Handler {
  Node body;
  Span span;
  std::vector<uint32_t> maps;  // the maps that the body uses
};

// Code that one side asks the other to run. An output is the rest of a statement such as printf,
// which a kernel probe leaves to user space. A service is a small BPF program that user space runs
// on demand, for example to read kernel memory. `inputs` is a tuple, whose elements the body reads
// with op::Input.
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

// One BPF program, or one event that the evaluator handles. All its hooks are of the same kind.
//
// A program with several hooks learns which one fired from the attach cookie, a number that the
// kernel keeps for each attachment, and which we set to the hook's index. System calls are
// different: they share one attachment, and the program picks a Case by the call's number. Only
// they have several cases.
struct Entry {
  HookSite site;  // of its first hook
  std::vector<Case> cases;
  // Set for a probe of the standard library, which keeps one of the library's maps up to date. It
  // runs even while the gate is closed, and if it is an iterator it runs before `begin`.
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

// What the calls of `lose` on one line count.
struct ScriptLoss {
  std::string cause;
  std::string text;
  Span span;
};

// The offsets of these fields in task_struct. Loading them directly is much cheaper than calling a
// helper.
struct TaskFields {
  uint32_t pid, tgid, comm;
};

// The BTF ids of bpf_rdonly_cast, and of a struct that starts with a word. See codegen/reads.cpp.
struct WordCast {
  uint32_t function, record;
};

struct Program {
  Settings settings;
  Target target;
  uint32_t possible_cpus = 1;
  uint32_t stack_frames = 0;  // the most that this kernel walks
  std::optional<TaskFields> task_fields;
  std::optional<WordCast> word_cast;
  uint32_t probe_count = 0;  // for the banner

  std::vector<Hook> hooks;
  std::vector<Handler> handlers;
  std::vector<Entry> kernel_entries;
  std::vector<Entry> user_entries;
  std::vector<Handoff> outputs;
  std::vector<Handoff> services;
  std::vector<Map> maps;  // in the order of their names
  std::vector<Type> variables;
  std::vector<Type> text_shapes;  // by their numbers in packed text
  std::vector<Counter> counters;
  std::vector<ScriptLoss> script_losses;
  std::vector<Span> sites;  // one for each source line that has code

  uint32_t ring_bytes = 0;  // 0 if there is no output from the kernel
  uint32_t mailbox_offset = 0;
  uint32_t shared_bytes = 0;  // without the censuses of hash_layout.h

  bool needs_kernel() const { return !kernel_entries.empty() || !services.empty(); }
};

}  // namespace corescope
