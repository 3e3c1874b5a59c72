// What decides which files a process loads: its program, its environment and its view of the files.
// All of it is read from /proc or from the words of a command. Nothing is run to find out.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "system/binaries/file_view.h"

namespace corescope {

struct Launch {
  FileView files;
  std::map<std::string, std::string> environment;
  std::optional<Binary> program;

  // With our own environment and files, and no program.
  static Launch like_ours();
  static Launch of_process(uint32_t pid);
  // For a command that we will start. `#!` lines and commands such as `env` and `timeout` are seen
  // through: the program of `env A=1 nice ./script.py` is Python, and its environment has A.
  static Launch of_command(std::vector<std::string> words);

  // "" if it is not set.
  std::string variable(const std::string& name) const;
  // The programs of that name, which may have wildcards, in the first folder of PATH that has any.
  std::vector<Binary> on_path(const std::string& name) const;
};

}  // namespace corescope
