// The names of flags, and what stdlib/ needs to capture a system call.
#include <algorithm>

#include "frontend/builtins/rows.h"
#include "frontend/types/layout.h"
#include "system/arch/processor.h"
#include "system/base/text.h"
#include "system/calls/flags.h"
#include "system/calls/system_calls.h"

namespace corescope {
namespace {

Node flag_names(const Call& call) {
  const std::string set = call.constant_text(0);
  if (!is_flag_set(set)) {
    const std::string near = suggest(set, flag_set_names());
    throw Error(call[0].span, "this is neither a known set of flags nor a list of names",
                near.empty() ? R"(a list looks like "READ WRITE SYNC=0x10")" : near);
  }
  // An int with its top bit set must not get 32 more flags.
  Node bits = call.value(1);
  if (!bits.type.is(Kind::integer)) throw Error(call[1].span, "flags are an integer");
  const Type same_width = Type::integer(bits.type.size, false);
  bits = build::convert(build::convert(std::move(bits), same_width), Type::uint64());
  return rendered(Rendering::flags, nodes(build::string(set), std::move(bits)));
}

// The string of the table for the call whose number is the first argument. Its last one serves all
// higher numbers.
Node by_call(const Call& call, std::vector<std::string> table) {
  return build::lookup(std::make_shared<const std::vector<std::string>>(std::move(table)),
                       build::convert(call.integer(0), Type::uint64()));
}

Node is_system_call(const Call& call) {
  const std::string list = call.constant_text(1);
  if (list == "*") return build::boolean(true);
  const bool is_negated = list.starts_with('!');
  const std::vector<std::string> names = system_call_names(call.kernel().machine().processor);
  std::vector<std::string> answers(names.size() + 1, is_negated ? "yes" : "");
  for (const std::string& pattern : split(list.substr(is_negated ? 1 : 0), ',')) {
    bool has_match = false;
    for (size_t number = 0; number < names.size(); ++number) {
      if (names[number].empty() || !glob_match(pattern, names[number])) continue;
      answers[number] = is_negated ? "" : "yes";
      has_match = true;
    }
    if (!has_match) {
      throw Error(call[1].span, fmt::format("there is no system call `{}`", pattern),
                  suggest(pattern, names));
    }
  }
  return comparison(call.checker, BinaryOp::not_equal, by_call(call, std::move(answers)),
                    build::string(""));
}

// An array with a word for each step, and then zeros.
Node capture_plan(const Call& call) {
  std::vector<std::string> plans = calls::capture_plans(call.kernel().machine().processor);
  plans.emplace_back();
  Node plan = by_call(call, std::move(plans));
  const Type words = Type::array(Type::uint64(), layout_size(plan.type) / 8);
  return build::convert(std::move(plan), words);
}

// (form, number, result, capture)
Node system_call_text(const Call& call) {
  std::vector<Node> parts;
  for (const size_t i : {0, 1, 2}) parts.push_back(build::convert(call.integer(i), Type::int64()));
  parts.push_back(call.value(3));
  if (!parts.back().type.is(Kind::buffer)) throw Error(call[3].span, "expected a buffer");
  return rendered(Rendering::system_call, std::move(parts));
}

constexpr FunctionRow system_call_rows[] = {
    {"is_syscall",
     {2, 2},
     "(number, names) -> bool",
     is_system_call,
     "Whether a system call is one of a constant list, such as \"open*,read\". A list that starts "
     "with `!` means all other calls.",
     R"(begin { print(is_syscall(syscall_number("openat"), "open*,read")); })"},
    {"__syscall_plan", {1, 1}, "", capture_plan},
    {"__syscall_text", {4, 4}, "", system_call_text},
    {"flag_names",
     {2, 2},
     "(set, bits) -> text",
     flag_names,
     "Flags by name, such as O_RDWR|O_CLOEXEC. The set is one of `open`, `access`, `at`, `prot`, "
     "`mmap`, `clone`, `poll`, `epoll`, `message`, `socket_type` and `tcp`, or a list of your own "
     "like \"READ WRITE SYNC=0x10\", in which a bare name is the bit after the one before it.",
     R"(begin { print(flag_names("open", 0x80002)); })"},
};

}  // namespace

std::span<const FunctionRow> system_call_functions() { return system_call_rows; }

}  // namespace corescope
