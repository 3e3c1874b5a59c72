#include "system/binaries/launch.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "system/base/files.h"
#include "system/base/text.h"
#include "system/binaries/elf_file.h"

namespace corescope {
namespace {

// Each of these takes some options, and then runs the rest of its words as a command.
constexpr std::string_view launchers[] = {"chroot", "chrt",    "env",     "ionice",  "nice",
                                          "nohup",  "numactl", "prlimit", "setsid",  "stdbuf",
                                          "time",   "taskset", "timeout", "unshare", "setarch"};

void set_variable(Launch& launch, const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos) return;
  launch.environment[assignment.substr(0, equals)] = assignment.substr(equals + 1);
}

bool is_runnable(const Binary& file) {
  return access(file.path.c_str(), X_OK) == 0 && access((file.path + "/.").c_str(), F_OK) != 0;
}

std::optional<Binary> program_named(const Launch& launch, const std::string& word) {
  if (has_wildcard(word) && word.find('/') == std::string::npos) return std::nullopt;
  if (word.find('/') == std::string::npos) {
    const std::vector<Binary> found = launch.on_path(word);
    return found.empty() ? std::nullopt : std::optional(found.front());
  }
  const std::optional<Binary> file = launch.files.find(word);
  return file && is_runnable(*file) ? file : std::nullopt;
}

// The words of a script's `#!` line, and none for any other file.
std::vector<std::string> interpreter_of(const Binary& file) {
  std::array<char, 256> start{};
  if (read(open_regular_file(file.path).get(), start.data(), start.size() - 1) < 0) return {};
  const std::string text = start.data();
  if (!text.starts_with("#!")) return {};
  std::istringstream line(text.substr(2, text.find('\n') - 2));
  std::vector<std::string> words;
  for (std::string word; line >> word;) words.push_back(word);
  return words;
}

// Does what the first of `env`'s words asks for. Gives the number of words that this took, which is
// 0 at the command.
size_t apply_word_of_env(Launch& launch, const std::vector<std::string>& words) {
  const std::string& word = words.front();
  if (!word.starts_with('-')) {
    set_variable(launch, word);
    return word.find('=') == std::string::npos ? 0 : 1;
  }
  if (word == "-" || word == "-i" || word == "--ignore-environment") launch.environment.clear();
  const bool unsets = word.starts_with("-u") || word.starts_with("--unset");
  if (!unsets && !word.starts_with("-C") && !word.starts_with("--chdir")) return 1;
  // The value is in the same word, as in -uNAME and --unset=NAME, or else in the next.
  const size_t start = word.starts_with("--") ? std::string_view("--unset=").size() : 2;
  const bool is_apart = word.size() <= start && words.size() > 1;
  const std::string value = is_apart ? words[1] : word.substr(std::min(start, word.size()));
  if (unsets) {
    launch.environment.erase(value);
  } else {
    launch.files = launch.files.in_folder(value);
  }
  return is_apart ? 2 : 1;
}

// Removes a launcher's own words from the front of `words`.
void pass_launcher(Launch& launch, const std::string& launcher, std::vector<std::string>& words) {
  bool wants_root = launcher == "chroot";
  while (!words.empty()) {
    size_t taken = 1;
    if (launcher == "env") {
      taken = apply_word_of_env(launch, words);
    } else if (wants_root && !words.front().starts_with('-')) {
      const std::optional<Binary> root = launch.files.find(words.front());
      if (root) launch.files = FileView(root->path, "/.");
      wants_root = false;
    } else if (program_named(launch, words.front())) {
      taken = 0;
    }
    if (taken == 0) return;
    words.erase(words.begin(), words.begin() + static_cast<ptrdiff_t>(taken));
  }
}

// The folder in /proc of a thread that is alive. The first may have ended before the others.
std::string folder_of_live_thread(uint32_t pid) {
  std::string folder = fmt::format("/proc/{}", pid);
  if (!link_target(folder + "/root").empty()) return folder;
  for (const std::string& tid : list_folder(folder + "/task")) {
    if (!link_target("/proc/" + tid + "/root").empty()) return "/proc/" + tid;
  }
  return "";
}

}  // namespace

Launch Launch::like_ours() {
  Launch launch;
  for (char** entry = environ; *entry != nullptr; ++entry) set_variable(launch, *entry);
  return launch;
}

Launch Launch::of_process(uint32_t pid) {
  Launch launch;
  const std::string folder = folder_of_live_thread(pid);
  if (folder.empty()) return launch;
  const bool has_our_root = link_target(folder + "/root") == "/" &&
                            link_target(folder + "/ns/mnt") == link_target("/proc/self/ns/mnt");
  const FileView root(has_our_root ? "" : folder + "/root");
  launch.files = root.in_folder(root.without_root(link_target(folder + "/cwd")));
  launch.program = Binary{root.without_root(link_target(folder + "/exe")), folder + "/exe"};
  for (const std::string& entry : split(read_file(folder + "/environ").value_or(""), '\0')) {
    set_variable(launch, entry);
  }
  return launch;
}

Launch Launch::of_command(std::vector<std::string> words) {
  constexpr int most_steps = 16;  // a script may name itself as its interpreter
  Launch launch = like_ours();
  for (int step = 0; step < most_steps && !words.empty(); ++step) {
    const std::optional<Binary> program = program_named(launch, words.front());
    if (!program) break;
    launch.program = program;
    if (const std::vector<std::string> interpreter = interpreter_of(*program);
        !interpreter.empty()) {
      words.insert(words.begin(), interpreter.begin(), interpreter.end());
      continue;
    }
    const std::string name = file_name_of(program->name);
    if (std::ranges::count(launchers, name) == 0) break;
    words.erase(words.begin());
    pass_launcher(launch, name, words);
  }
  return launch;
}

std::string Launch::variable(const std::string& name) const {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

std::vector<Binary> Launch::on_path(const std::string& name) const {
  const std::string path = environment.contains("PATH") ? variable("PATH") : "/bin:/usr/bin";
  for (const std::string& folder : split(path, ':')) {
    std::vector<Binary> found = files.glob((folder.empty() ? "." : folder) + '/' + name);
    std::erase_if(found, [](const Binary& file) { return !is_runnable(file); });
    if (!found.empty()) return found;
  }
  return {};
}

}  // namespace corescope
