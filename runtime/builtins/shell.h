// Runs the commands of `system`. Text from a traced process must not be able to inject shell
// syntax, so it never becomes part of the line that the shell parses. It goes into an environment
// variable instead: `system("ls %s", $path)` runs `ls "$CORESCOPE_TEXT_1"`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "runtime/output/renderer.h"

namespace corescope {

class ShellCommand : public Destination {
 public:
  ShellCommand() : Destination(Escaping::none) {}

  void protect(std::string& line, size_t start) override;

  // Runs the command and waits for it. `print` is given its standard output, and returns false if
  // it wants no more.
  void run(const std::string& line, const std::function<bool(std::string_view)>& print);

 private:
  std::vector<std::string> variables_;  // each NAME=TEXT
};

}  // namespace corescope
