// The builtins that only user space has (USER_BUILTINS). They print, read files, run commands,
// match regular expressions and list what the machine has. The evaluator passes each such call on
// to here.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>

#include "frontend/program/abi.h"
#include "runtime/output/printer.h"
#include "system/base/regex.h"

namespace corescope {

class UserBuiltins {
 public:
  using Operands = std::span<Value>;
  using CountLoss = std::function<void(uint32_t site, Loss cause)>;

  UserBuiltins(const Settings& settings, Printer& printer, Kernel& kernel, CountLoss lose)
      : settings_(settings), printer_(printer), kernel_(kernel), lose_(std::move(lose)) {}

  // Throws Error, and UsageError for a script's `usage`.
  Value call(Builtin builtin, const Node& node, Operands operands);

  // Makes `text` fit the string type of `node`. Text that is too long is cut, marked and counted as
  // a loss, as it would be in the kernel.
  Value fit(const Node& node, std::string text);

 private:
  const std::string& format(const Node& call, Operands operands, Destination& destination);
  const Regex& regex(const Node& call, const Value& pattern);
  void run_command(const Node& call, Operands operands);
  void print_file(const Node& call, Operands operands);
  void print_joined(const Node& call, Operands operands);

  const Settings& settings_;
  Printer& printer_;
  Kernel& kernel_;
  CountLoss lose_;

  struct ParsedCall {
    Format format;
    std::vector<Type> types;
  };
  std::unordered_map<const Node*, ParsedCall> formats_;
  std::unordered_map<const Node*, std::pair<std::string, std::unique_ptr<Regex>>> regexes_;
  std::string text_;  // kept for its memory
};

}  // namespace corescope
