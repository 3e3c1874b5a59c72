#include "tests/property/turns.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace corescope::test {
namespace {

void replace_word(std::string& text, std::string_view word, const std::string& by) {
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + by.size())) {
    text.replace(at, word.size(), by);
  }
}

}  // namespace

Result run_in_turns(std::string script, ProbeSide side, std::string_view turns,
                    const std::string& path, const std::vector<std::string>& flags) {
  const size_t interval_turn = turns.find('I') + 1;
  script = "global @turn = 1;\n" + script;
  for (const char* head : {"PROBE", "SIGNAL", "INTERVAL"}) {
    if (turns.find(*head) == std::string_view::npos) continue;
    script +=
        fmt::format("{} {{ $turn = @turn++; printf(\"end of turn %d.\\n\", $turn); }}\n", head);
  }
  const bool in_kernel = side == ProbeSide::kernel;
  replace_word(
      script, "PROBE",
      in_kernel ? "tracepoint:syscalls:sys_enter_getppid /tid == THREAD/" : "self:signal:SIGUSR2");
  replace_word(script, "SIGNAL", "self:signal:SIGUSR1");
  replace_word(script, "INTERVAL", fmt::format("interval:ms:10 /@turn == {}/", interval_turn));
  replace_word(script, "THREAD", std::to_string(gettid()));
  std::ofstream(path) << script;

  std::vector<std::string> command{"corescope"};
  command.insert(command.end(), flags.begin(), flags.end());
  command.push_back(path);
  Process tracer(command, 600);
  try {
    tracer.wait_for_banner();
    for (size_t i = 0; i < turns.size(); ++i) {
      if (turns[i] == 'S') tracer.signal(SIGUSR1);
      if (turns[i] == 'P') in_kernel ? static_cast<void>(getppid()) : tracer.signal(SIGUSR2);
      tracer.wait_for_out(fmt::format("end of turn {}.", i + 1));
    }
  } catch (const std::exception& error) {
    return {.status = -1, .out = tracer.out(), .err = tracer.err() + error.what()};
  }
  return tracer.interrupt();
}

uint64_t setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace corescope::test
