#include "system/base/system.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

std::optional<std::string> read_all(int descriptor) {
  std::string text;
  std::array<char, 16384> chunk{};
  for (;;) {
    const ssize_t size = read(descriptor, chunk.data(), chunk.size());
    if (size == 0) return text;
    if (size > 0) {
      text.append(chunk.data(), size);
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
}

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

std::optional<std::string> read_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return file ? read_all(file.get()) : std::nullopt;
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  const Owned<DIR, closedir> folder(opendir(path.c_str()));
  while (const dirent* entry = folder ? readdir(folder.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

bool glob_match(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool has_wildcard(std::string_view pattern) {
  return pattern.find_first_of("*?[") != std::string_view::npos;
}

bool is_linux_at_least(int major, int minor) {
  utsname system{};
  uname(&system);
  std::pair version(0, 0);
  sscanf(system.release, "%d.%d", &version.first, &version.second);
  return version >= std::pair(major, minor);
}

std::string installed_path(std::string_view relative) {
  const Owned<char, free> program(realpath("/proc/self/exe", nullptr));
  if (!program) throw Error("cannot find this program's own file", "mount /proc");
  std::string prefix = program.get();
  prefix.erase(prefix.rfind('/'));
  if (prefix.ends_with("/bin")) prefix.erase(prefix.rfind('/'));
  return fmt::format("{}/{}", prefix, relative);
}

void* load_module(std::string_view module, const char* function) {
  const std::string path = installed_path(fmt::format("lib/corescope/{}.so", module));
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* address = library != nullptr ? dlsym(library, function) : nullptr;
  if (address == nullptr) throw Error(fmt::format("cannot load {}: {}", module, dlerror()));
  return address;
}

std::string run_in_child(std::string_view name, const std::function<std::string()>& work) {
  const auto cannot_start = [&] {
    return Error(fmt::format("cannot start {}: {}", name, strerror(errno)));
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
