#include "runtime/builtins/shell.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

// Finds how the shell would treat the next character after `line`. It gives the innermost quote
// that is still open, a backslash if the line ends in one, and otherwise a space or a bracket. For
// `echo "a $(b '`, it gives the single quote.
char open_quote(std::string_view line) {
  std::string open = " ";
  for (size_t i = 0; i < line.size(); ++i) {
    char letter = line[i];
    char inside = open.back();
    if (letter == (inside == '(' ? ')' : inside) && inside != ' ') {
      open.pop_back();
    } else if (inside == '\'') {
      continue;
    } else if (letter == '\\') {
      if (++i == line.size()) return letter;
    } else if (letter == '"' || letter == '`' || (letter == '\'' && inside != '"') ||
               (letter == '(' && (inside != '"' || line[i - 1] == '$'))) {
      open += letter;
    }
  }
  return open.back();
}

pid_t spawn_shell(std::string line, std::vector<char*> environment, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

  // corescope blocks some signals and ignores others. The command would inherit both, so they are
  // reset.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  char name[] = "sh";
  char flag[] = "-c";
  char* arguments[] = {name, flag, line.data(), nullptr};
  environment.push_back(nullptr);
  pid_t child = 0;
  int error = posix_spawn(&child, "/bin/sh", &actions, &attributes, arguments, environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error(fmt::format("cannot run /bin/sh: {}", std::strerror(error)));
  return child;
}

}  // namespace

void ShellCommand::protect(std::string& line, size_t start) {
  std::string name = fmt::format("CORESCOPE_TEXT_{}", variables_.size() + 1);
  variables_.push_back(name + '=' + line.substr(start));
  line.resize(start);
  if (open_quote(line) == '\\') line += '\\';
  switch (open_quote(line)) {
    case '"':
      line += fmt::format("\"\"${{{}}}", name);
      break;
    case '\'':
      line += fmt::format("'\"${}\"'", name);
      break;
    default:
      line += fmt::format("\"${}\"", name);
  }
}

void ShellCommand::run(const std::string& line,
                       const std::function<bool(std::string_view)>& print) {
  std::vector<char*> environment;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("CORESCOPE_TEXT_")) {
      environment.push_back(*variable);
    }
  }
  for (std::string& variable : variables_) environment.push_back(variable.data());

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    throw Error(fmt::format("cannot run a command: {}", std::strerror(errno)));
  }
  Descriptor reader(ends[0]);
  pid_t child = spawn_shell(line, std::move(environment), Descriptor(ends[1]).get());

  // The output is printed in one piece, so that -f json makes one record of it. Only more than a
  // megabyte is split.
  std::string output;
  char block[16384];
  for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(reader.get(), block, sizeof block))) > 0;) {
    output.append(block, got);
    if (output.size() >= size_t{1} << 20 && !print(std::exchange(output, {}))) break;
  }
  reader = Descriptor();
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  if (!output.empty()) print(output);
}

}  // namespace corescope
