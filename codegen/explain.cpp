// The sections on probes and maps are written from the Program. The instructions are taken from
// LLVM's assembly listing, in which a .loc directive says which line of the script the next ones
// came from.
#include "codegen/explain.h"

#include <fmt/core.h>

#include <optional>
#include <set>

#include "frontend/program/hash_layout.h"
#include "frontend/types/layout.h"
#include "system/base/numbers.h"
#include "system/base/overloaded.h"
#include "system/base/text.h"

namespace corescope {
namespace {

constexpr size_t hooks_shown = 8;

#define CORESCOPE_HELPER_NAME(name, ...) "bpf_" #name
constexpr std::array helper_names{__BPF_FUNC_MAPPER(CORESCOPE_HELPER_NAME)};

void explain_entry(std::string& out, const Program& program, const Entry& entry,
                   const BpfProgram* bpf_program) {
  size_t count = 0;
  bool is_fast_path = false;
  for (const Case& current : entry.cases) {
    for (uint32_t index : current.hooks) {
      const Hook& hook = program.hooks[index];
      is_fast_path |= hook.is_fast_path;
      if (++count > hooks_shown) continue;
      out += fmt::format("  {}{}\n", hook.name, entry.is_library ? " (added by the library)" : "");
      out += bpf_program ? fmt::format("    runs in the kernel as {}, on {}\n", bpf_program->name,
                                       hook.describe())
                         : "    runs in user space\n";
    }
  }
  if (count > hooks_shown) out += fmt::format("  and {} more like these\n", count - hooks_shown);
  if (!is_fast_path) return;
  if (entry.is<hook::Fentry>() || entry.is<hook::Fexit>()) {
    out += "    fast path: a trampoline gives the same results, and costs other calls nothing\n";
    return;
  }
  out += "    fast path: a raw tracepoint gives the same values, and the kernel builds no record\n";
  if (count > 1) out += "    fast path: one attachment serves them all\n";
}

std::string describe(const Map& map) {
  uint32_t value_size = layout_size(map.value);
  const auto hash = [&] {
    return fmt::format("{} of up to {} keys of {} bytes, with values of {} bytes",
                       map.evicts() ? "an LRU hash" : "a hash", map.capacity, layout_size(map.key),
                       value_size);
  };
  const Overloaded by_kind{
      [](const storage::Local&) -> std::string { return "a table in user space"; },
      [&](const storage::SharedArray& array) {
        if (map.is_keyless()) return fmt::format("{} bytes of the shared memory", array.stride);
        return fmt::format("an array in the shared memory, {} elements of {} bytes", map.capacity,
                           array.stride);
      },
      [&](const storage::PerCpu&) {
        return fmt::format("a per-CPU array, {} bytes on each CPU", 8 + value_size);
      },
      [&](const storage::Task&) {
        return fmt::format("task storage, {} bytes for each thread", 8 + value_size);
      },
      [&](const storage::PlainHash&) { return hash(); },
      [&](const storage::GuardedHash&) { return hash(); }};
  return std::visit(by_kind, map.storage);
}

void explain_maps(std::string& out, const Program& program) {
  if (program.maps.empty() && program.ring_bytes == 0) return;
  out += "\nMaps\n";
  for (const Map& map : program.maps) {
    out += fmt::format("  {}: {}\n", map.name, describe(map));
    if (!map.storage_reason.empty()) out += fmt::format("    why: {}\n", map.storage_reason);
    if (map.stored_in<storage::GuardedHash>() != nullptr) {
      out += "    guarded, since one CPU may delete or replace an entry that another is using\n";
    }
    if (is_digested(map)) out += "    a digest of the words in use finds a key\n";
    if (is_listed(map)) out += "    with a list of its keys, so that a probe can go through them\n";
    if (has_shards(map)) out += "    a key that several CPUs keep updating gets a share for each\n";
    if (map.has_windows())
      out += "    in two generations, so that each interval's window is exact\n";
  }
  if (program.ring_bytes == 0) return;
  out += fmt::format("  ring: a ring buffer of {} KB, which carries output to user space\n",
                     program.ring_bytes >> 10);
}

// The number after `prefix` in `text`, and the rest of the text.
std::optional<std::pair<size_t, std::string_view>> number_after(std::string_view text,
                                                                std::string_view prefix) {
  size_t start = text.find(prefix);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + prefix.size());
  const std::optional<size_t> number = take_number<size_t>(text);
  if (!number) return std::nullopt;
  return std::pair(*number, text);
}

std::string with_names(const Program& program, const std::string& text) {
  if (auto call = number_after(text, "call "); call && call->first < helper_names.size()) {
    return fmt::format("call {}", helper_names[call->first]);
  }
  if (auto map = number_after(text, "map_")) {
    return fmt::format("{}{}{}", text.substr(0, text.find("map_")), program.maps[map->first].name,
                       map->second);
  }
  return text;
}

// The start of the line that a .loc directive names in its comment.
Span place_of(const std::set<const Source*>& sources, const std::string& directive) {
  for (const Source* source : sources) {
    auto line = number_after(directive, "# " + source->name + ":");
    if (!line || line->first == 0) continue;
    uint32_t start = source->line_starts[line->first - 1];
    return {source, start, start};
  }
  return {};
}

void explain_instructions(std::string& out, const Program& program, const std::string& assembly) {
  std::set<const Source*> sources;
  for (Span site : program.sites) {
    if (site.source) sources.insert(site.source);
  }
  Span shown;
  bool in_function = false;
  for (const std::string& line : split(assembly, '\n')) {
    size_t start = std::min(line.find_first_not_of(" \t"), line.size());
    std::string first = line.substr(start, line.find_first_of(" \t", start) - start);
    if (first == ".type") {
      in_function = line.find("@function") != std::string::npos;
      shown = {};
    } else if (first == ".size") {
      in_function = false;
    } else if (!in_function || first.empty() || first[0] == '#') {
      continue;
    } else if (first == ".loc") {
      Span place = place_of(sources, line);
      if (!place.source || place == shown) continue;
      shown = place;
      out += fmt::format("{:5} | {}\n", place.line(), place.line_text());
    } else if (first.starts_with("LBB") || first.starts_with(".LBB")) {
      out += fmt::format("        {}\n", first);
    } else if (first.ends_with(':')) {
      if (first[0] != '.' && !first.ends_with("$local:")) {
        out += fmt::format("\n{}\n", with_names(program, first));
      }
    } else if (first[0] != '.') {
      out += fmt::format("          {}\n", with_names(program, line.substr(start)));
    }
  }
}

}  // namespace

std::string explain(const Program& program, const std::vector<BpfProgram>& bpf_programs,
                    const std::string& assembly) {
  std::string out = "Probes\n";
  for (const Entry& entry : program.user_entries) {
    if (!entry.is<hook::Setup>()) explain_entry(out, program, entry, nullptr);
  }
  for (size_t i = 0; i < program.kernel_entries.size(); ++i) {
    explain_entry(out, program, program.kernel_entries[i], &bpf_programs[i]);
  }
  for (size_t i = program.kernel_entries.size(); i < bpf_programs.size(); ++i) {
    out += fmt::format("  line {} has the kernel run {} for it\n", bpf_programs[i].span.line(),
                       bpf_programs[i].name);
  }
  explain_maps(out, program);
  explain_instructions(out, program, assembly);
  return out;
}

}  // namespace corescope
