#include "runtime/output/sink.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "system/base/diagnostics.h"

namespace corescope {

void Sink::commit() {
  constexpr size_t block = size_t{64} << 10;
  if (buffer_.size() >= block || buffering_ == Buffering::none ||
      (buffering_ == Buffering::line && buffer_.find('\n') != std::string::npos)) {
    flush();
  }
}

void Sink::write(std::string_view text) {
  buffer_ += text;
  commit();
}

void Sink::idle() {
  if (buffering_ != Buffering::full) flush();
}

void Sink::flush() {
  int error = 0;
  has_written_ |= !buffer_.empty();
  for (std::string_view rest = buffer_; !rest.empty() && !closed_;) {
    ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    if (written >= 0) {
      rest.remove_prefix(written);
    } else if (errno == EAGAIN) {  // whoever shares the descriptor made it non-blocking
      pollfd wait{.fd = descriptor_, .events = POLLOUT};
      poll(&wait, 1, -1);
    } else if (errno != EINTR) {
      error = errno;
      closed_ = true;
    }
  }
  buffer_.clear();
  if (error != 0 && error != EPIPE) {
    throw Error(std::string("cannot write the output: ") + std::strerror(error));
  }
}

}  // namespace corescope
