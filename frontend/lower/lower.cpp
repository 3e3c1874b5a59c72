#include "frontend/lower/lower.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "frontend/program/abi.h"
#include "frontend/program/build.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

constexpr uint32_t cache_line = 64;

uint32_t aligned(uint64_t size, uint32_t unit) { return (size + unit - 1) / unit * unit; }

// Maps are printed in the order of their names, and losses are counted by source line.
void number_maps_and_sites(Program& program) {
  std::map<std::pair<std::string, uint32_t>, Map> by_name;
  for (uint32_t i = 0; i < program.maps.size(); ++i)
    by_name[{program.maps[i].name, i}] = program.maps[i];
  std::vector<uint32_t> renumbered(by_name.size());
  program.maps.clear();
  for (auto& [key, map] : by_name) {
    renumbered[key.second] = program.maps.size();
    program.maps.push_back(std::move(map));
  }
  std::map<std::pair<const Source*, uint32_t>, uint32_t> sites;
  for (Handler& handler : program.handlers) {
    for_each_node(handler.body, [&](Node& node) {
      if (auto* access = std::get_if<op::Map>(&node.operation))
        access->map = renumbered[access->map];
      if (node.span.source == nullptr) node.span = handler.span;
      const auto [site, is_new] =
          sites.try_emplace({node.span.source, node.span.line()}, sites.size());
      if (is_new) program.sites.push_back(node.span);
      node.site = site->second;
    });
  }
}

uint32_t ring_size(const Program& program, uint64_t page, const Invocation& invocation) {
  uint64_t largest = 0;
  for (const Handoff& output : program.outputs) {
    largest = std::max<uint64_t>(largest, 2 * sizeof(OutputHeader) + layout_size(output.inputs));
  }
  if (largest == 0) {
    // A probe that calls exit() still needs a ring, through which it wakes the reader.
    bool exits = false;
    for (const uint32_t index : handlers_of(program.kernel_entries)) {
      for_each_node(program.handlers[index].body,
                    [&](const Node& node) { exits |= node.calls(Builtin::exit); });
    }
    return exits ? page : 0;
  }
  if (program.settings.perf_rb_pages != 0)
    return std::bit_ceil(program.settings.perf_rb_pages) * page;
  // This leaves room for a burst of outputs while the reader is off its CPU.
  uint32_t size = std::clamp<uint64_t>(std::bit_ceil(largest << 15), 4 << 20, 8 << 20);
  for (const Extension* extension : invocation.extensions)
    size = std::max(size, extension->ring_bytes);
  return size;
}

void lay_out_shared_memory(Program& program) {
  uint64_t size =
      aligned(script_loss_offset(program.sites.size(), program.script_losses.size()), cache_line);
  const auto take = [&](uint64_t bytes, uint32_t unit) {
    return std::exchange(size, size + aligned(bytes, unit));
  };
  for (Map& map : program.maps) {
    if (Windows* windows = windows_of(map.storage)) windows->generation_offset = take(8, 8);
  }
  size = aligned(size, cache_line);
  for (Map& map : program.maps) {
    const uint32_t element = 8 + layout_size(map.value);
    if (auto* task = std::get_if<storage::Task>(&map.storage)) {
      task->idle_offset = take(element, cache_line);
    } else if (auto* array = std::get_if<storage::SharedArray>(&map.storage)) {
      // Each CPU's element has a cache line of its own.
      array->stride = aligned(element, map.capacity == program.possible_cpus ? cache_line : 8);
      array->offset = take(map.capacity * array->stride * map.generations(), cache_line);
    }
  }
  uint32_t mailbox = 0;
  for (const Handoff& service : program.services) {
    mailbox = std::max({mailbox, layout_size(service.inputs), layout_size(service.body.type)});
  }
  program.mailbox_offset = take(mailbox, 8);
  program.shared_bytes = size;
}

}  // namespace

Program lower(CheckedScript script, const Invocation& invocation, Kernel& kernel,
              Diagnostics& diagnostics) {
  if (script.program.settings.fast_paths && kernel.runs_programs()) take_fast_paths(script, kernel);
  make_entries(script, kernel);
  Program program = std::move(script.program);
  program.possible_cpus = kernel.possible_cpus();
  program.stack_frames = kernel.stack_frames();
  for (Handler& handler : program.handlers) replace_copies(handler.body);
  use_known_pointers(program, kernel);
  defer_map_reports(program, diagnostics);
  number_maps_and_sites(program);
  choose_storage(program, diagnostics);
  for (const Extension* extension : invocation.extensions) extension->apply(program);
  hand_off(program, diagnostics);
  // Only the kernel evicts keys, so an lruhash is always one of its maps. Maps are loaded only
  // along with some program, so a script that has none gets an empty one.
  if (!program.needs_kernel() && std::ranges::any_of(program.maps, &Map::evicts)) {
    program.services.push_back({Type::tuple({}), build::nothing()});
  }
  if (program.kernel_entries.size() + program.services.size() > program.settings.max_bpf_progs) {
    throw Error(fmt::format("the script passes the limit of {} BPF programs",
                            program.settings.max_bpf_progs),
                "narrow its wildcards, or raise max_bpf_progs in `config`");
  }
  for (Handler& handler : program.handlers) handler.maps = maps_in(handler.body);
  program.ring_bytes = ring_size(program, kernel.machine().page_size, invocation);
  lay_out_shared_memory(program);
  return program;
}

}  // namespace corescope
