// A browser cannot fork, so the work runs in the engine itself. If it crashes, the engine stops,
// and the page reports that.
#include "system/base/child_process.h"

#include <unistd.h>

#include <cstdio>

namespace corescope {
namespace {

// Puts a stream back as it was, since work that expects a process of its own may redirect it.
class KeptStream {
 public:
  explicit KeptStream(FILE* stream) : stream_(stream), copy_(dup(fileno(stream))) {}
  KeptStream(const KeptStream&) = delete;
  KeptStream& operator=(const KeptStream&) = delete;
  ~KeptStream() {
    fflush(stream_);
    dup2(copy_.get(), fileno(stream_));
  }

 private:
  FILE* stream_;
  Descriptor copy_;
};

}  // namespace

ChildProcess::ChildProcess(std::string name, const std::function<std::string()>& work)
    : name_(std::move(name)) {
  const KeptStream output(stdout);
  const KeptStream messages(stderr);
  result_ = work();
}

ChildProcess::~ChildProcess() = default;

std::string ChildProcess::result() { return result_.value_or(""); }

}  // namespace corescope
