// Buffered writes to a descriptor.
#pragma once

#include <string>
#include <string_view>

namespace corescope {

// With `automatic` and `full`, the sink writes when its buffer is full. An `automatic` sink is also
// flushed whenever the run is about to sleep, so a lone line appears at once while a flood is still
// written in large blocks.
enum class Buffering { automatic, none, line, full };

// The first write that fails throws Error. After that the sink is closed, and drops whatever it is
// given. It also closes, without an error, when the reader of a pipe has gone; for that, SIGPIPE
// must be ignored or handled.
class Sink {
 public:
  Sink(int descriptor, Buffering buffering) : descriptor_(descriptor), buffering_(buffering) {}

  // To write without a copy, append to this buffer and then call `commit`.
  std::string& buffer() { return buffer_; }
  void commit();
  void write(std::string_view text);

  void flush();
  void idle();  // flushes unless the buffering is `full`
  bool closed() const { return closed_; }
  bool has_written() const { return has_written_; }
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;  // not owned
  Buffering buffering_;
  bool closed_ = false;
  bool has_written_ = false;
  std::string buffer_;
};

}  // namespace corescope
