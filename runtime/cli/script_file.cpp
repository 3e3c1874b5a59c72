#include "runtime/cli/script_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <array>
#include <cstring>

#include "frontend/syntax/limits.h"
#include "runtime/cli/features.h"
#include "system/base/diagnostics.h"
#include "system/base/files.h"
#include "system/base/loadable_modules.h"
#include "system/base/owned.h"

namespace corescope {

std::string tool_path(const std::string& name) {
  return installed_path("share/corescope/tools/" + name);
}

std::vector<std::string> shipped_tools() {
  std::vector<std::string> names = list_folder(tool_path(""));
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".cs"); });
  return names;
}

std::optional<std::string> find_script(const std::string& name) {
  const auto is_file = [](const std::string& path) {
    struct stat file{};
    return stat(path.c_str(), &file) == 0 && !S_ISDIR(file.st_mode);
  };
  if (name == "-" || is_file(name)) return name;
  if (name.find('/') != std::string::npos) return std::nullopt;
  std::string tool = tool_path(name.ends_with(".cs") ? name : name + ".cs");
  return is_file(tool) ? std::optional(std::move(tool)) : std::nullopt;
}

const Source& read_script(const std::string& name) {
  const std::string path = find_script(name).value_or(name);
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 16384> chunk{};
  // The file may be endless, as /dev/zero is, so reading stops just past the limit. add_source then
  // refuses the text.
  ssize_t size = -1;
  while (file && text.size() <= limits::script_bytes &&
         (size = read(file.get(), chunk.data(), chunk.size())) > 0) {
    text.append(chunk.data(), size);
  }
  if (size < 0) {
    const std::string message = fmt::format("cannot read {}: {}", name, strerror(errno));
    if (name.find('{') != std::string::npos) throw Error(message, "put -e before a program");
    if (errno != ENOENT) throw Error(message);
    const std::string near = suggest(name.ends_with(".cs") ? name : name + ".cs", shipped_tools());
    throw Error(message, near.empty() ? "`corescope --tools` lists the shipped tools" : near);
  }
  refuse_feature_input(name, text);
  return add_source(path == "-" ? "stdin" : path, std::move(text));
}

}  // namespace corescope
