// A language whose interpreted frames appear in user stacks. It is an optional feature with two
// halves: this class, and a part of the walker (walker/interpreters.h).
#pragma once

#include <memory>
#include <string_view>

#include "runtime/symbols/symbols.h"
#include "system/binaries/elf_file.h"

struct bpf_object;

namespace corescope {

// No two of its functions are called at once.
class InterpreterFrames {
 public:
  InterpreterFrames() = default;
  InterpreterFrames(const InterpreterFrames&) = delete;
  InterpreterFrames& operator=(const InterpreterFrames&) = delete;
  virtual ~InterpreterFrames() = default;

  // Whether the file holds this interpreter. If so, the walker is from now on ready to read its
  // frames, given the FileTable::id. Throws Error for a build whose frames it cannot read.
  virtual bool adopt(const ElfFile& file, uint32_t table_id) = 0;
  // A message from its part of the walker, which starts with `notice_of_interpreter`.
  virtual void take_notice(std::string_view message) = 0;
  // For a frame that has `interpreted_frame_bit` set.
  virtual Symbol name(uint64_t frame) = 0;
};

// `object` is the loaded script, with the maps of the walker.
using MakeInterpreterFrames = std::unique_ptr<InterpreterFrames>(bpf_object* object);

}  // namespace corescope
