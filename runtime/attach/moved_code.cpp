#include "runtime/attach/moved_code.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "system/arch/code_patterns.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

template <typename Item>
void keep_latest(std::deque<Item>& latest, const Item& item) {
  constexpr size_t most = 4096;
  latest.push_back(item);
  if (latest.size() > most) latest.pop_front();
}

// Huge pages and memfd_create's memory show as files that have been deleted.
bool may_hold_a_copy(const CodeMapping& mapping) {
  if (!mapping.is_executable) return false;
  if (mapping.inode != 0) return mapping.path.ends_with(" (deleted)");
  return !mapping.path.starts_with('[') || mapping.path.starts_with("[anon");
}

// What the loader may have added to the file's addresses. The segments that were not moved show it.
// Several segments can start in one page of the file, so there may be wrong guesses too.
std::set<uint64_t> possible_biases(const ProbedFile& file,
                                   const std::vector<CodeMapping>& mappings) {
  const uint64_t page_mask = getpagesize() - 1;
  std::set<uint64_t> biases;
  for (const CodeMapping& mapping : mappings) {
    if (!file.is_mapped_by(mapping)) continue;
    for (const GElf_Phdr& segment : file.elf.segments()) {
      if ((segment.p_offset & ~page_mask) != mapping.offset) continue;
      biases.insert(mapping.start - (segment.p_vaddr & ~page_mask));
    }
  }
  return biases;
}

// Whether `copy` is `original`, but for breakpoints.
bool is_copy_of(std::string copy, const std::string& original) {
  const std::string_view breakpoint = code_patterns().uprobe_breakpoint;
  for (size_t at = 0; at < copy.size() && copy.size() == original.size(); at += breakpoint.size()) {
    if (copy.compare(at, breakpoint.size(), breakpoint) != 0) continue;
    copy.replace(at, breakpoint.size(), original, at, breakpoint.size());
  }
  return !original.empty() && copy == original;
}

}  // namespace

void MovedCode::found_at_start(const std::vector<CodeMapping>& mappings) {
  for (const CodeMapping& mapping : mappings) {
    const auto is_it = [&](const ProbedFile& file) { return file.is_mapped_by(mapping); };
    if (mapping.is_executable && std::ranges::any_of(files_, is_it)) {
      first_places_.push_back(mapping);
    }
  }
  look_at(mappings);
}

void MovedCode::follow(const CodeMapping& mapping) {
  const auto is_it = [&](const ProbedFile& file) { return file.is_mapped_by(mapping); };
  if (std::ranges::any_of(files_, is_it)) return keep_latest(latest_places_, mapping);
  if (!may_hold_a_copy(mapping)) return;
  if (!plans_.contains(mapping.pid)) keep_latest(latest_makers_, mapping.pid);
  Plan& plan = plans_[mapping.pid];
  plan.due = plan.earliest;
  plan.pause = millisecond / 4;
}

// The kernel does not report the mremap that puts a copy in its place, so one look is not enough.
uint64_t MovedCode::look_at_processes(bool even_if_early) {
  constexpr uint64_t longest_pause = 4 * second, rest_per_work = 20;
  uint64_t next = now() + second;
  for (auto& [pid, plan] : plans_) {
    if (even_if_early || plan.due <= now()) {
      const uint64_t before = now(CLOCK_THREAD_CPUTIME_ID);
      const std::vector<CodeMapping> mappings = all_mappings(pid);
      look_at(mappings);
      plan.earliest = now() + rest_per_work * (now(CLOCK_THREAD_CPUTIME_ID) - before);
      plan.due = now() + plan.pause;
      plan.pause = mappings.empty() ? UINT64_MAX : 2 * plan.pause;
    }
    next = std::min(next, plan.due);
  }
  std::erase_if(plans_, [](const auto& entry) { return entry.second.pause > longest_pause; });
  for (const uint64_t address : traps_.take()) explain_trap(address);
  return next - std::min(next, now());
}

void MovedCode::look_at(const std::vector<CodeMapping>& mappings) {
  for (const ProbedFile& file : files_) {
    for (const uint64_t bias : possible_biases(file, mappings)) {
      const auto address_of = [&](uint64_t offset) {
        return bias + file.elf.address_of(offset).value_or(0);
      };
      const uint64_t lowest = address_of(*file.offsets.begin());
      const uint64_t highest = address_of(*file.offsets.rbegin());
      for (const CodeMapping& mapping : mappings) {
        if (mapping.end <= lowest || highest < mapping.start) continue;
        if (!may_hold_a_copy(mapping) || file.is_mapped_by(mapping)) continue;
        for (const uint64_t offset : file.offsets) {
          const uint64_t address = address_of(offset);
          if (address < mapping.start || mapping.end <= address) continue;
          examine(file, offset, mapping.pid, address);
        }
      }
    }
  }
}

// The process's memory is written only where it has our breakpoint, amid the file's own bytes.
void MovedCode::examine(const ProbedFile& file, uint64_t offset, uint32_t pid, uint64_t address) {
  constexpr uint64_t block = 32;
  const uint64_t within = offset % block;
  const std::string original = file.elf.read(offset - within, block);
  const Descriptor memory(open(fmt::format("/proc/{}/mem", pid).c_str(), O_RDWR | O_CLOEXEC));
  std::string copy(block, '\0');
  if (pread(memory.get(), copy.data(), block, static_cast<off_t>(address - within)) != block ||
      !is_copy_of(copy, original)) {
    return;
  }
  const size_t size = code_patterns().uprobe_breakpoint.size();
  const bool has_breakpoint = copy.compare(within, size, original, within, size) != 0;
  if (!has_breakpoint && !is_traced_(pid)) return;
  Findings& findings = findings_[&file];
  findings.movers.insert(pid);
  if (!has_breakpoint) return;
  const bool is_mended =
      pwrite(memory.get(), &original[within], size, static_cast<off_t>(address)) > 0;
  (is_mended ? findings.has_mended : findings.cannot_mend) = true;
}

// The kernel handles a breakpoint in the file itself, so a trap at a probe's address is in a copy.
// x86 reports the address after the breakpoint, and arm64 that of the breakpoint.
void MovedCode::explain_trap(uint64_t address) {
  const auto blames = [&](const CodeMapping& place) {
    if (address < place.start || place.end < address) return false;
    if (std::ranges::count(latest_makers_, place.pid) == 0) return false;
    const uint64_t offset = address - place.start + place.offset;
    for (const ProbedFile& file : files_) {
      const uint64_t before = offset - code_patterns().uprobe_breakpoint.size();
      if (!file.is_mapped_by(place)) continue;
      if (!file.offsets.contains(offset) && !file.offsets.contains(before)) continue;
      findings_[&file].movers.insert(place.pid);
      ++findings_[&file].traps;
      return true;
    }
    return false;
  };
  if (std::none_of(latest_places_.rbegin(), latest_places_.rend(), blames)) {
    std::ignore = std::ranges::any_of(first_places_, blames);
  }
}

std::vector<HookLoss> MovedCode::losses() {
  std::vector<HookLoss> losses;
  for (const auto& [file, findings] : findings_) {
    const size_t count = findings.movers.size();
    const char* harm = "";
    if (findings.has_mended) harm = "; corescope took out the breakpoints that were copied with it";
    if (findings.cannot_mend) {
      harm = "; a probe's breakpoint was copied with it, and will raise SIGTRAP when it is reached";
    }
    if (findings.traps != 0) harm = "; a probe's breakpoint was copied with it, and raised SIGTRAP";
    const std::string who = count == 1 ? fmt::format("process {}", *findings.movers.begin())
                                       : fmt::format("{} processes", count);
    losses.push_back({"code_moved", nullptr, count,
                      fmt::format("{} moved code of {} to anonymous memory, where probes do not "
                                  "fire{}; turn off the program's use of huge pages for its code",
                                  who, file->name(), harm)});
  }
  return losses;
}

}  // namespace corescope
