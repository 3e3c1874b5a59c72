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
#include "system/base/owned.h"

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

std::string run_in_child(std::string_view name, const std::function<std::string()>& work) {
  const auto cannot_start = [&] {
    return CannotFork(fmt::format("cannot start {}: {}", name, strerror(errno)));
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot_start();
  const Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  const pid_t child = fork();
  if (child < 0) throw cannot_start();
  if (child == 0) serve(writer.get(), work);
  writer = Descriptor();

  std::string reply = read_all(reader.get()).value_or("");
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0) return reply;
  if (WIFSIGNALED(status)) {
    throw Error(fmt::format("{} was ended by a signal: {}", name, strsignal(WTERMSIG(status))));
  }
  const size_t message_end = reply.find('\0', sizeof(Span));
  if (message_end == std::string::npos) throw Error(fmt::format("{} gave no answer", name));
  Span span;
  std::memcpy(&span, reply.data(), sizeof span);
  throw Error(span, &reply[sizeof span], reply.substr(message_end + 1));
}

}  // namespace corescope
