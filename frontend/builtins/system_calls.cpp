// The names of flags, and what stdlib/ needs to capture a system call.
#include "frontend/builtins/rows.h"
#include "system/calls/flags.h"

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

constexpr FunctionRow system_call_rows[] = {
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
