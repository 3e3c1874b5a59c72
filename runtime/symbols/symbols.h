// Names for the addresses of the kernel and of processes. Everything is read on first use, so a run
// that prints no symbol pays nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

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

  // The name; or else the file and the function's offset, as in "libfoo.so+0x1a40", which is the
  // same in every run; or else the address.
  std::string function() const;
};

// The last frame of a user stack that could not be finished.
Symbol incomplete_mark();

class Symbols {
 public:
  explicit Symbols(bool demangle = true);
  ~Symbols();

  Symbol kernel(uint64_t address);
  // For `usym`. `pid` is in our PID namespace. In `begin`, `end` and `interval` it is our own,
  // although the address comes from a traced process, so we then look for that process.
  Symbol user(uint32_t pid, uint64_t address);
  // The frames of a stack, innermost first. An address in inlined code can give several.
  std::vector<Symbol> user_stack(uint32_t pid, std::span<const uint64_t> addresses);

  // `name` is from now on asked for each frame that has `interpreted_frame_bit` set.
  void name_interpreted_frames(std::function<Symbol(uint64_t frame)> name);

  // How many of the user addresses that were named lay in another file earlier in the run.
  uint64_t doubtful_names() const;

  // For a replay. The kernel's names then come from this text, which must outlive us, and user
  // addresses get no names, since this machine's processes are not the recorded ones.
  void use_recording(const std::string& kallsyms);

  // If the program can print a user stack or symbol, starts to record what processes map, so that
  // their names outlive them. Call it before the gate opens. It gives a descriptor to poll, or -1.
  int follow_processes(const Program& program);
  // Call it when that descriptor is readable.
  void catch_up();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace corescope
