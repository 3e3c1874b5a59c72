// Go's runtime lists its goroutines in the slice `allgs`. A stripped program has no symbol for it,
// so every three words of .bss that look like a slice are tried. A goroutine is easy to recognise,
// because its saved registers include its own address.
#include "runtime/builtins/goroutines.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>

#include "runtime/symbols/stack_frames.h"
#include "system/base/diagnostics.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/unwind_table.h"
#include "system/kernel/mappings.h"

namespace corescope {
namespace {

// The start of the runtime's `g`, in runtime2.go.
struct Goroutine {
  uint64_t stack_low, stack_high;
  uint64_t guards[2], panics, defers;
  uint64_t thread;  // 0 unless it is running, or in a system call
  uint64_t sp, pc, self;

  bool operator==(const Goroutine&) const = default;
};

class GoProcess {
 public:
  // Throws Error.
  explicit GoProcess(uint32_t pid)
      : file_(fmt::format("/proc/{}/exe", pid)),
        memory_(open(fmt::format("/proc/{}/mem", pid).c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!memory_) throw Error(strerror(errno));
    const std::optional<GoTableBytes> go = read_go_table(file_);
    if (!go) throw Error("it runs another program now");
    rules_ = rows_of_go_table(*go);
    visit_go_frames(*go, [&](const GoFrames& function) {
      if (function.name != "runtime.gopark" || function.runs.empty()) return;
      park_ = {function.runs.front().address, function.end - function.runs.front().address};
    });
    for (const CodeMapping& mapping : code_mappings(pid)) {
      const uint64_t offset = file_.offset_of(park_.start).value_or(0);
      if (mapping.path.starts_with(file_.name()) &&
          offset - mapping.offset < mapping.end - mapping.start) {
        bias_ = mapping.start + (offset - mapping.offset) - park_.start;
      }
    }
  }

  std::set<uint64_t> goroutines() const {
    constexpr uint64_t most_words = uint64_t{16} << 20;
    const GElf_Shdr bss = file_.section(".bss").value_or(GElf_Shdr{});
    const Words data = words(bss.sh_addr + bias_, std::min(bss.sh_size / 8, most_words));
    std::set<uint64_t> found;
    for (size_t i = 0; i + 2 < data.size(); ++i) {
      const uint64_t array = data[i], length = data[i + 1], capacity = data[i + 2];
      if (array == 0 || length == 0 || length > capacity || capacity > most_words) continue;
      if (!goroutine_at(word(array))) continue;
      for (const uint64_t address : words(array, length)) {
        if (!found.contains(address) && !goroutine_at(address)) break;
        found.insert(address);
      }
    }
    if (found.empty()) throw Error("its list of goroutines was not found");
    return found;
  }

  // Empty unless it is parked. The garbage collector may move its stack meanwhile, to shrink it.
  Words parked_stack(uint64_t address) const {
    for (int tries = 0; tries < 3; ++tries) {
      const std::optional<Goroutine> before = goroutine_at(address);
      if (!before || before->thread != 0 || before->pc - bias_ - park_.start >= park_.size) break;
      Words frames = callers(*before);
      if (goroutine_at(address) == before) return frames;
    }
    return {};
  }

 private:
  // Fewer if the rest cannot be read.
  Words words(uint64_t address, uint64_t count) const {
    Words found(count);
    found.resize(std::max<ssize_t>(pread(memory_.get(), found.data(), 8 * count, address), 0) / 8);
    return found;
  }

  uint64_t word(uint64_t address) const {
    const Words found = words(address, 1);
    return found.empty() ? 0 : found[0];
  }

  std::optional<Goroutine> goroutine_at(uint64_t address) const {
    Goroutine found{};
    const bool is_one = pread(memory_.get(), &found, sizeof found, address) == sizeof found &&
                        found.self == address && found.stack_low <= found.stack_high;
    return is_one ? std::optional(found) : std::nullopt;
  }

  FrameRule rule_before(uint64_t return_address) const {
    const auto next = std::ranges::upper_bound(rules_.rows, return_address - 1 - bias_, {},
                                               &UnwindTable::Row::address);
    return next == rules_.rows.begin() ? FrameRule{} : rules_.rules.all()[std::prev(next)->rule];
  }

  // Every frame of a parked goroutine is at a call, so the frame sizes are enough.
  Words callers(const Goroutine& goroutine) const {
    Words frames;
    uint64_t sp = goroutine.sp;
    for (FrameRule rule = rule_before(goroutine.pc); rule.kind != frame_outermost;) {
      const bool is_plain = rule.base == stack_pointer_register &&
                            rule.return_address.place == place_near_cfa &&
                            frames.size() + 1 < frames_in_value;
      sp += rule.offset;
      const uint64_t pc = is_plain ? word(sp + 8 * int64_t{rule.return_address.where}) : 0;
      rule = rule_before(pc);
      frames.push_back(rule.kind == frame_unknown ? incomplete_frame : pc);
      if (rule.kind == frame_unknown) break;
    }
    return frames;
  }

  ElfFile file_;
  Descriptor memory_;
  UnwindTable rules_;
  AddressRange park_;  // as linked
  uint64_t bias_ = 0;
};

}  // namespace

Value::List parked_goroutines(uint32_t pid, const Value& stack_mode) {
  Value::List parked;
  try {
    const GoProcess process(pid);
    for (const uint64_t goroutine : process.goroutines()) {
      const Words frames = process.parked_stack(goroutine);
      if (frames.empty()) continue;
      std::string bytes(size_t{8} * frames_in_value, '\0');
      std::memcpy(bytes.data(), frames.data(), 8 * frames.size());
      const Value::List owner{uint64_t{pid}, uint64_t{0}, uint64_t{0}};  // see ProcessId
      parked.emplace_back(
          Value::List{uint64_t{pid}, goroutine, Value::List{std::move(bytes), stack_mode, owner}});
    }
  } catch (const Error& error) {
    if (code_mappings(pid).empty()) return {};
    warn_about_file(
        fmt::format("the goroutines that process {} has blocked for the whole run are "
                    "left out: {}",
                    pid, error.what()));
  }
  return parked;
}

}  // namespace corescope
