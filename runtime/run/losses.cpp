#include "runtime/run/losses.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace corescope {
namespace {

struct Cause {
  std::string_view name;
  std::string_view thing;  // that is counted
  std::string_view text;   // around the count of things
};

// In the order of Loss.
constexpr std::array<Cause, loss_causes> causes{{
    {"ring_full", "output",
     "lost {} because the ring was full; print less, read faster, or raise the ring's size with "
     "`config = {{ perf_rb_pages = N }}`"},
    {"map_full", "update",
     "lost {} because the map was full; delete old keys, or raise the limit with "
     "`config = {{ max_map_keys = N }}`, or in the map's `let` if it has one"},
    {"map_no_memory", "update",
     "lost {} because the kernel could not add a key just then; reserve the map's memory with "
     "`let @name = hash(N);`"},
    {"unreadable", "read",
     "{} found unreadable memory; check the address, or read it later, when it has been paged in"},
    {"string_cut", "string",
     "cut {} that did not fit; raise the limit with `config = {{ max_strlen = N }}`"},
    {"stack_lost", "stack",
     "lost {} that the kernel could not walk; ask only where the task has such a stack"},
    {"loop_bound", "firing",
     "{} reached the loop bound; raise it with `config = {{ max_loop_iterations = N }}`"},
    {"division_by_zero", "division", "{} by zero gave 0; test the divisor first"},
    {"out_of_bounds", "read", "{} out of bounds gave 0; test the index first"},
    {"total_too_large", "read",
     "{} of a total that has passed 64 bits gave only its lowest 64; print() shows all of it"},
    {"percentile_outside", "percentile",
     "{} lay outside the histogram's range, and gave the range's end; widen the range"},
    {"counter_lost", "reading",
     "lost {} of a counter that was not on the hardware; use fewer counters, or stop other "
     "profilers"},
    {"scratch_busy", "firing",
     "lost {} because too many probes were nested on one CPU; use smaller strings and stacks"},
    {"contention", "update",
     "lost {} because other CPUs kept changing or deleting the same key; add `cpu` to the key"},
    {"stack_cut", "stack",
     "{} filled all {frames} frames (or 512 in a plain `ustack`), and may lack the outermost; give "
     "a "
     "depth, as in `ustack(20)`, to ask for less"},
    {"stack_incomplete", "stack",
     "{} ended in [incomplete], in code that has neither unwind information nor frame pointers, "
     "or while Python was entering a function; build the last frame's file with "
     "-fasynchronous-unwind-tables"},
    {"stack_in_jit", "stack",
     "{} ended in [incomplete], in a JIT compiler's code that keeps no frame pointer there"},
    {"stack_table_late", "stack",
     "{} ended in [incomplete], before a file's unwind table was loaded; name the process with -p, "
     "-c or --dwarf-pid, or its file in a uprobe, to have the table loaded first"},
    {"stack_running", "stack",
     "{} came from a thread that was on a CPU, and may be out of date; test `ctx.task.on_cpu` "
     "first"},
    {"return_depth", "return",
     "{} came from the kernel's limit of 64 nested uretprobes, and deeper calls gave none; probe "
     "fewer functions, or only their entries"},
    {"return_unseen", "call",
     "missed the return of {} that ended by jumping to code without probes; probe the caller, or "
     "run with --unsafe"},
    {"first_thread_ended", "moment",
     "the target's first thread ended, so for {} its uprobes were not in place; to miss nothing, "
     "test `pid` in place of -p"},
    {"file_cut", "file",
     "showed only the start of {}; raise the limit with `config = {{ max_cat_bytes = N }}`"},
    {"join_cut", "list",
     "showed only the start of {}; raise the limit with `config = {{ max_join_arguments = N }}`"},
    {"tick_missed", "tick",
     "missed {} of this interval, since corescope was busy or its reader stalled; use a longer "
     "interval, or print less"},
    {"interrupted", "loop", "a signal ended {}, and the rest of its block did not run"},
}};

}  // namespace

LossRecord loss_record(std::string cause, Span span, uint64_t count, std::string_view text) {
  const std::string place =
      span.source != nullptr ? fmt::format("{}:{}", span.source->name, span.line()) : "corescope";
  return {.cause = std::move(cause),
          .line = span.line(),
          .count = count,
          .message = fmt::format("{}: warning: {}", place, text)};
}

std::vector<LossRecord> counted_losses(const Program& program, const SharedMemory& memory,
                                       uint64_t elapsed) {
  std::vector<LossRecord> records;
  for (uint32_t site = 0; site < program.sites.size(); ++site) {
    for (uint32_t index = 0; index < loss_causes; ++index) {
      const uint64_t count = memory.word(loss_offset(site, Loss{index}));
      if (count == 0) continue;
      const Cause& cause = causes.at(index);
      const std::string things = fmt::format("{} {}{}", count, cause.thing, count == 1 ? "" : "s");
      const std::string text =
          fmt::format(fmt::runtime(cause.text), things, fmt::arg("frames", program.stack_frames));
      records.push_back(loss_record(std::string(cause.name), program.sites[site], count, text));
    }
  }
  for (size_t index = 0; index < program.script_losses.size(); ++index) {
    const size_t offset = script_loss_offset(program.sites.size(), index);
    const uint64_t count = memory.word(offset);
    if (count == 0) continue;
    const auto& [cause, what, span] = program.script_losses[index];
    std::string text = fmt::format("{} time{}, {}", count, count == 1 ? "" : "s", what);
    if (const auto doubt = static_cast<double>(memory.word(offset + 8)); doubt != 0) {
      text +=
          fmt::format("; up to {:.3f} ms are in doubt, or {:.2f}% of the run's length", doubt / 1e6,
                      100 * doubt / static_cast<double>(std::max<uint64_t>(elapsed, 1)));
    }
    records.push_back(loss_record(cause, span, count, text));
  }
  return records;
}

}  // namespace corescope
