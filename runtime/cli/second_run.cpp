#include "runtime/cli/second_run.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "system/base/child_process.h"
#include "system/base/escape.h"
#include "system/base/files.h"
#include "system/base/text.h"

namespace corescope {

std::string output_of_second_run(const RunScript& run, CommandLine line, const std::string& label) {
  const Descriptor results(memfd_create("results", MFD_CLOEXEC));
  const Descriptor messages(memfd_create("messages", MFD_CLOEXEC));
  if (!results || !messages)
    throw Error(fmt::format("cannot run on {}: {}", label, strerror(errno)));
  line.output = path_through(results);

  const std::string status = run_in_child("the run on " + label, [&] {
    dup2(messages.get(), STDERR_FILENO);
    try {
      return std::to_string(run(std::move(line)));
    } catch (const Error& error) {
      throw Error(error.span, fmt::format("in the run on {}: {}", label, error.what()), error.help);
    }
  });
  for (const std::string& message : split(read_file(path_through(messages)).value_or(""), '\n')) {
    if (!message.empty()) fmt::print(stderr, "{}: {}\n", escaped(label), message);
  }
  if (status != "0") throw Error(fmt::format("the run on {} ended with status {}", label, status));
  return read_file(path_through(results)).value_or("");
}

}  // namespace corescope
