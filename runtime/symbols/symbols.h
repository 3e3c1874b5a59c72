// Names for the addresses of the kernel and of processes. Everything is read on first use, so a run
// that prints no symbol pays nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "runtime/maps/map_store.h"
#include "runtime/symbols/process_id.h"

namespace corescope {

struct Program;

// What is known of an address, or of one frame of a stack. Its texts come from files that the
// traced process controls, so they must be escaped in output.
struct Symbol {
  uint64_t address = 0;
  std::string name;         // empty if the address has none
  uint64_t offset = 0;      // from the start of `name`
  bool has_offset = false;  // an inlined function has no start

  std::string module;            // the kernel module or the mapped file; known even without a name
  std::string build_id;          // of that file, in hex; empty if it has none
  uint64_t file_offset = 0;      // of the address in that file
  uint64_t function_offset = 0;  // of the function from the file's first address, if it has no name

  std::string source_file;  // empty if it is not known
  uint32_t line = 0;
  bool is_interpreted = false;  // so it has a name and a source, but no address
  bool is_inlined = false;      // into the next frame of the stack
  bool is_lost = false;         // it has a name or a line that can no longer be found

  // The name; or else the file and the function's offset, as in "libfoo.so+0x1a40", which is the
  // same in every run; or else the address.
  std::string function() const;
};

// The last frame of a user stack that could not be finished.
Symbol incomplete_mark();

// One line of the loss report.
struct NameLoss {
  std::string cause;
  uint64_t count;
  std::string text;
};

// The names that a recording has brought along, in place of those of this machine.
class RecordedNames {
 public:
  virtual ~RecordedNames() = default;
  virtual Symbol kernel(uint64_t address) = 0;
  // The frames at one address, innermost first. There is at least one.
  virtual std::vector<Symbol> user(const ProcessId& process, uint64_t address,
                                   bool is_return_address) = 0;
};

class Symbols {
 public:
  explicit Symbols(bool demangle = true);
  ~Symbols();

  Symbol kernel(uint64_t address);
  // Innermost first, and without the frames of the probe itself. A stack that was cut keeps those,
  // so that `kstack(N)` has N frames.
  std::vector<Symbol> kernel_stack(std::span<const uint64_t> addresses, bool is_cut);
  // For `usym` and `func`, so the address may be the kernel's too. In `begin`, `end` and `interval`
  // the process is our own, although the address comes from a traced one, so we then look for that.
  Symbol user(const ProcessId& process, uint64_t address);
  // The frames of a stack, innermost first. An address in inlined code can give several.
  std::vector<Symbol> user_stack(const ProcessId& process, std::span<const uint64_t> addresses);

  // `name` is from now on asked for each frame that has `interpreted_frame_bit` set.
  void name_interpreted_frames(std::function<Symbol(uint64_t frame)> name);

  // `find` is asked for the frames that the last one of a deep stack stands for, and gives none if
  // it has lost them.
  void find_outer_frames(std::function<std::vector<uint64_t>(uint64_t stand_in)> find);

  // The user addresses so far whose names were lost, or may be wrong.
  std::vector<NameLoss> losses() const;

  // For a replay. The kernel's names then come from this text, which must outlive us, and user
  // addresses get no names, since this machine's processes are not the recorded ones.
  void use_recording(const std::string& kallsyms);
  // All names then come from `names`. `replays_samples` keeps the frames of probes in stacks.
  void use_recording(RecordedNames& names, bool replays_samples);

  // If the program can print a user stack or symbol, starts to record what processes map, so that
  // their names outlive them. Call it before the gate opens.
  void follow_processes(const Program& program);
  // Call this now and then, to bound the memory for processes that have ended. If there are many,
  // it reads the program's maps with `entries_of`, and keeps those whose addresses a map holds.
  void forget_ended_processes(const Program& program,
                              const std::function<std::vector<MapEntry>(uint32_t map)>& entries_of);
  // Makes that also forget the processes that ended more than `age` nanoseconds ago, however few.
  void limit_age_of_processes(uint64_t age);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace corescope
