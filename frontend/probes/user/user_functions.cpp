#include "frontend/probes/user/user_functions.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <map>

#include "frontend/probes/registers.h"
#include "frontend/probes/user/binaries.h"
#include "frontend/probes/user/probe_tag.h"
#include "frontend/program/build.h"
#include "frontend/program/tree.h"
#include "frontend/types/layout.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/go_conventions.h"

namespace corescope {
namespace {

std::optional<Type> type_in_binary(const std::string& path, const std::string& name) {
  const std::optional<DwarfType> found = find_dwarf_type(path, name);
  return found ? std::optional(type_from_btf(found->types, found->id)) : std::nullopt;
}

struct DescribedFile {
  std::map<uint64_t, FunctionPoint> unread;
  std::map<uint64_t, DwarfFunction> read;
};

DescribedFile& described_file(const std::string& path) {
  static std::map<std::string, DescribedFile> files;
  return files[path];
}

uint64_t address_of_hook(const hook::UserCode& site) {
  if (site.function != 0) return site.function;
  return machine_code(site.path).file().address_of(site.offset).value_or(0);
}

const DwarfFunction* described(const Hook& hook) {
  const hook::UserCode& site = *hook.as<hook::UserCode>();
  DescribedFile& file = described_file(site.path);
  if (!file.unread.empty()) {
    file.read.merge(read_dwarf_functions(site.path, std::exchange(file.unread, {})));
  }
  const auto found = file.read.find(address_of_hook(site));
  return found != file.read.end() ? &found->second : nullptr;
}

Node word_constant(uint64_t value) { return build::constant(Type::uint64(), value); }

Node raw_register(std::string_view name) {
  return build::context(Type::uint64(), register_offset(name).value());
}

Node has_tag(uint32_t bit) {
  return build::convert(build::binary(BinaryOp::bit_and, fired_tag(), word_constant(bit)),
                        Type::boolean());
}

// For a uretprobe: `before` where it fires at an instruction of the function, and else the
// register.
Node unless_returned(std::string_view name, Node before) {
  return build::branch(Type::uint64(), has_tag(probe_tag::has_returned), raw_register(name),
                       std::move(before));
}

Node stack_above_return_address() {
  return build::binary(BinaryOp::add, raw_register("sp"),
                       word_constant(native_processor.first_stack_argument));
}

// A probe sits past a function's first instructions if those can take none; see probe_site_for.
bool reads_overwritten_register(const Hook& hook, const Node& value) {
  const uint32_t overwritten = hook.as<hook::UserCode>()->overwritten_registers;
  bool reads = false;
  for_each_node(value, [&](const Node& node) {
    const auto* read = node.as<op::Context>();
    for (int number = 0; read != nullptr && number < 32; number++) {
      reads |= (overwritten >> number & 1) != 0 &&
               native_instructions.saved_at(number) == read->offset / 8 * 8;
    }
  });
  return reads;
}

constexpr const char* overwritten_problem =
    "has been overwritten when the probe fires, since the function starts with an instruction that "
    "can take no probe";

Node unless_overwritten(const Hook& hook, Node value) {
  if (!reads_overwritten_register(hook, value)) return value;
  throw Error(fmt::format("in {}, this register {}", hook.name, overwritten_problem));
}

// A string is a pointer and a length, and a slice has a capacity too. Each word takes a register.
std::optional<Node> go_result_in_words(const Hook& hook, const Type& type) {
  if (type.name() != "struct string" && !type.name().starts_with("struct []")) return std::nullopt;
  std::string operand;
  for (const std::string_view name :
       native_processor.go_arguments.first(std::min(type.size / 8, 3U))) {
    operand += fmt::format("{}8@%{}", operand.empty() ? "" : ";", name);
  }
  return operand_value(hook, operand, type);
}

}  // namespace

void expect_questions_about(const std::string& path, uint64_t address, FunctionPoint point) {
  DescribedFile& file = described_file(path);
  if (!file.read.contains(address)) file.unread.emplace(address, point);
}

std::optional<Arguments> user_arguments(const Hook& hook, const ProbeEnvironment& /*environment*/) {
  const DwarfFunction* function = described(hook);
  if (function == nullptr) return std::nullopt;
  Arguments all;
  for (const auto& [name, id, operand, problem] : function->variables) {
    const Type type = type_from_btf(function->types, id);
    Argument& argument = all.emplace_back(
        Argument{.name = name,
                 .value = build::nothing(),
                 .declaration = c_declaration(function->types.get(), id) + " " + name,
                 .problem = problem});
    if (!problem.empty()) continue;
    if (type.is(Kind::floating)) {
      argument.problem = "is a float, which probes cannot use";
    } else if (type.is_scalar() ||
               (type.size != 0 &&
                (type.is(Kind::record) || type.is(Kind::array) || type.is(Kind::string)))) {
      argument.value = operand_value(hook, operand, type);
      if (reads_overwritten_register(hook, argument.value)) argument.problem = overwritten_problem;
    } else {
      argument.problem = "has a type that the debug information does not define";
    }
  }
  return all;
}

Node user_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& /*environment*/) {
  return unless_overwritten(hook, call_argument(index));
}

Node go_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& /*environment*/) {
  const hook::UserCode& site = *hook.as<hook::UserCode>();
  warn_about_file(
      "in Go, `argN` is a register and not an argument: a string takes two, a slice three, and "
      "older code none",
      fmt::format("use `args.NAME`; `corescope -lv '{}'` lists the names", hook.name));
  const Processor::Names registers = native_processor.go_arguments;
  if (index >= registers.size()) {
    throw Error(fmt::format("Go passes arguments in {} registers, so there is no arg{}",
                            registers.size(), index),
                "use `args.NAME`");
  }
  if (go_release(machine_code(site.path)) < first_go_release_with_registers)
    return call_argument(index);
  return unless_overwritten(
      hook, build::context(Type::untyped(), register_offset(registers[index]).value()));
}

Node clone_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& /*environment*/) {
  warn_about_file(fmt::format("the compiler may have dropped or moved the arguments of `{}`, so "
                              "`argN` may be wrong there",
                              hook.func),
                  "use `args.NAME`, which follows the debug information");
  return unless_overwritten(hook, call_argument(index));
}

// Scripts treat `retval` as a number, so DWARF only gives it a sign and a width, or fields.
Node user_result(const Hook& hook, const ProbeEnvironment& environment) {
  const DwarfFunction* function = described(hook);
  const Type type = function != nullptr ? type_from_btf(function->types, function->result) : Type{};
  if (type.is(Kind::floating)) {
    throw Error(
        fmt::format("`{}` returns a float, in a register that probes cannot read", hook.func));
  }
  const hook::UserCode& site = *hook.as<hook::UserCode>();
  if ((site.tag & probe_tag::on_goroutine) != 0) {
    if (std::optional<Node> words = go_result_in_words(hook, type)) return std::move(*words);
  } else if (machine_code(site.path).is_go(site.function)) {
    throw Error(
        fmt::format("`{}` returns its results on the stack, so it has no `retval`", hook.func));
  }
  const Node result = environment.settings.early_returns
                          ? build::branch(Type::untyped(), has_tag(probe_tag::early_return),
                                          call_argument(0), call_result())
                          : call_result();
  if (type.is(Kind::integer) || type.is(Kind::boolean)) {
    return build::convert(result, Type::integer(std::min(type.size, 8U), type.is_signed));
  }
  const bool has_fields = type.is(Kind::pointer) && type.element().is(Kind::record);
  return has_fields ? build::convert(result, type) : result;
}

std::optional<Node> register_at_entry(const Hook& hook, uint32_t offset) {
  return unless_overwritten(hook, build::context(Type::untyped(), offset));
}

std::optional<Node> register_after_return(const Hook& /*hook*/, uint32_t offset) {
  if (offset == register_offset("sp")) {
    return build::convert(unless_returned("sp", stack_above_return_address()), Type::untyped());
  }
  if (offset != register_offset("ip")) return std::nullopt;
  const std::string_view link = native_processor.link_register;
  Node address =
      link.empty() ? build::load(Type::uint64(), raw_register("sp")) : raw_register(link);
  return build::convert(unless_returned("ip", std::move(address)), Type::untyped());
}

Node fired_tag() {
  Node cookie = build::node(op::Call{Builtin::pointer_helper}, Type::uint64(),
                            build::integer(BPF_FUNC_get_attach_cookie),
                            build::node(op::ContextAddress{}, Type::pointer(Type::nothing())));
  return build::binary(BinaryOp::shift_right, std::move(cookie), word_constant(32));
}

Node caller_stack(const Hook& hook) {
  return hook.kind().is_return ? unless_returned("sp", stack_above_return_address())
                               : stack_above_return_address();
}

Node current_goroutine() { return raw_register(native_processor.goroutine_register); }

Node goroutine_id(const Hook& hook) {
  const auto* site = hook.as<hook::UserCode>();
  if (site == nullptr || !machine_code(site->path).has_go()) {
    throw Error(fmt::format("`goid` needs a probe on a function of a Go program, and {} is none",
                            hook.name));
  }
  const std::optional<int> release = go_release(machine_code(site->path));
  std::optional<uint32_t> offset = release ? goroutine_id_offset(*release) : std::nullopt;
  if (!offset && release >= first_go_release_with_registers) {
    const std::optional<Type> goroutine = type_in_binary(site->path, "struct runtime.g");
    if (const auto field = goroutine ? find_field(*goroutine, "goid") : std::nullopt)
      offset = field->bit_offset / 8;
  }
  if (!offset) {
    throw Error(fmt::format("cannot tell where {} keeps the id of a goroutine", site->path),
                "build it with Go 1.17 or later, and keep its debug information");
  }
  return build::branch(Type::uint64(), has_tag(probe_tag::on_goroutine),
                       build::load(Type::uint64(), current_goroutine(), *offset), word_constant(0));
}

std::optional<Type> find_probe_type(const Hook& hook, std::string_view name,
                                    const ProbeEnvironment& environment) {
  if (const auto* code = hook.as<hook::UserCode>())
    return type_in_binary(code->path, std::string(name));
  std::string module;
  if (const auto* place = hook.as<hook::InKernel>()) module = place->module;
  // A tracepoint's category is often also the name of its module.
  if (const auto* event = hook.as<hook::TraceEvent>()) module = event->category;
  const std::shared_ptr<btf> types = module.empty() ? nullptr : environment.kernel.types(module);
  return types ? find_btf_type(types, name) : std::nullopt;
}

}  // namespace corescope
