#include "system/base/child_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "system/base/diagnostics.h"
#include "system/base/files.h"

namespace corescope {
namespace {

// The child's exit status says what it wrote: its result, or an Error as span, message and help.
// The span's pointer stays valid because the child is a copy of this process.
[[noreturn]] void serve(int descriptor, const std::function<std::string()>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::string reply;
  int status = 0;
  const auto fail = [&](const Error& error) {
    reply.assign(reinterpret_cast<const char*>(&error.span), sizeof(Span));
    reply += error.what() + ('\0' + error.help);
    status = 1;
  };
  try {
    reply = work();
  } catch (const Error& error) {
    fail(error);
  } catch (const std::exception& error) {
    fail(Error(error.what()));
  }
  FILE* pipe = fdopen(descriptor, "w");
  const bool sent = fwrite(reply.data(), 1, reply.size(), pipe) == reply.size();
  _exit(sent && fclose(pipe) == 0 ? status : 2);
}

}  // namespace

ChildProcess::ChildProcess(std::string name, const std::function<std::string()>& work)
    : name_(std::move(name)) {
  const auto cannot_start = [&] {
    return CannotFork(fmt::format("cannot start {}: {}", name_, strerror(errno)));
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot_start();
  reply_ = Descriptor(ends[0]);
  const Descriptor writer(ends[1]);
  pid_ = fork();
  if (pid_ < 0) throw cannot_start();
  if (pid_ == 0) serve(writer.get(), work);
}

ChildProcess::~ChildProcess() {
  if (!reply_) return;
  kill(pid_, SIGKILL);
  reap();
}

int ChildProcess::reap() {
  reply_ = Descriptor();
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

std::string ChildProcess::result() {
  if (result_) return *result_;
  std::string reply = read_all(reply_.get()).value_or("");
  const int status = reap();
  if (status == 0) return result_.emplace(std::move(reply));
  if (WIFSIGNALED(status)) {
    throw Error(fmt::format("{} was ended by a signal: {}", name_, strsignal(WTERMSIG(status))));
  }
  const size_t message_end = reply.find('\0', sizeof(Span));
  if (message_end == std::string::npos) throw Error(fmt::format("{} gave no answer", name_));
  Span span;
  std::memcpy(&span, reply.data(), sizeof span);
  throw Error(span, &reply[sizeof span], reply.substr(message_end + 1));
}

}  // namespace corescope
