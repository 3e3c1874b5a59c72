// Functions of programs and libraries, from their symbol tables. `args` and the type of `retval`
// come from DWARF, which is read only if the script uses them.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/probes/binaries.h"
#include "frontend/probes/registers.h"
#include "frontend/program/build.h"
#include "system/base/system.h"
#include "system/binaries/dwarf.h"
#include "system/binaries/elf_file.h"
#include "system/binaries/elf_symbol.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

using Symbol = SymbolTable::Entry;

// A C++ function has three names: mangled, plain, and with its parameters.
bool matches(const std::string& pattern, const char* name) {
  const auto fits = [&](const std::string& text) {
    return text == pattern || (has_wildcard(pattern) && glob_match(pattern, text));
  };
  if (fits(name)) return true;
  return std::string_view(name).starts_with("_Z") &&
         fits(demangle(name, pattern.find('(') != std::string::npos));
}

// By address, and of the aliases at one address the best known first.
std::vector<Symbol> matching(const SymbolTable& table, const std::string& pattern) {
  std::vector<Symbol> found;
  for (auto symbol = table.entries.rbegin(); symbol != table.entries.rend(); ++symbol) {
    if (symbol->kind != SymbolTable::Kind::data && matches(pattern, table.name(*symbol))) {
      found.push_back(*symbol);
    }
  }
  return found;
}

// Rarely run parts of a function get symbols, but they are jumped to and not called.
bool is_fragment(std::string_view name) { return name.find(".cold") != std::string_view::npos; }

class Resolver {
 public:
  Resolver(const Pattern& pattern, bool is_return, const Binary& binary, const Settings& settings)
      : pattern_(pattern),
        is_return_(is_return),
        binary_(binary),
        settings_(settings),
        file_(binary.path),
        table_(file_.symbols(file_.debug_file())) {}

  void add_address(uint64_t address, std::vector<Hook>& hooks) const {
    const Symbol* symbol = table_.find(address);
    const std::optional<GElf_Shdr> section = file_.code_section_at(address);
    if (!section) {
      throw Error(fmt::format("{:#x} is not in the code of {}", address, binary_.name),
                  "give an address as nm or objdump shows it");
    }
    const Symbol* before = table_.preceding(address);
    require_instruction(std::max(before != nullptr ? before->address : 0, section->sh_addr),
                        address);
    const bool is_inside = symbol != nullptr && symbol->address != address;
    if (is_inside && is_return_) {
      throw Error(
          fmt::format("a uretprobe must be at the start of a function, and {:#x} is inside `{}`",
                      address, table_.name(*symbol)));
    }
    const char* entry = symbol != nullptr && !is_inside ? table_.name(*symbol) : "";
    hooks.push_back(make(pattern_.parts.back(), address, symbol, entry));
  }

  void add_functions(const std::string& name, uint64_t offset, std::vector<Hook>& hooks) const {
    const bool is_cpp = pattern_.parts.size() == 3;
    std::optional<uint64_t> previous;
    for (const Symbol& symbol : matching(table_, name)) {
      const char* spelling = table_.name(symbol);
      if (!file_.offset_of(symbol.address)) continue;
      if (const std::optional<Error> refusal = refuse(symbol)) {
        if (has_wildcard(name) || (is_fragment(spelling) && name != spelling)) continue;
        throw Error(*refusal);
      }
      // Two probes at one address would count each call twice.
      if (std::exchange(previous, symbol.address) == symbol.address && !pattern_.is_listing)
        continue;
      std::string place = is_cpp ? fmt::format("cpp:\"{}\"", demangle(spelling)) : spelling;
      if (offset != 0) {
        if (offset >= symbol.size && symbol.size != 0) {
          throw Error(fmt::format("offset {} is past the end of `{}`, which has {} bytes", offset,
                                  spelling, symbol.size));
        }
        require_instruction(symbol.address, symbol.address + offset);
        place += fmt::format("+{}", offset);
      }
      hooks.push_back(make(place, symbol.address + offset, &symbol, offset == 0 ? name : ""));
    }
  }

  MissingProbe missing(const std::string& name) const {
    std::vector<std::string> names;
    for (const Symbol& symbol : matching(table_, "*")) {
      names.push_back(demangle(table_.name(symbol), false));
    }
    std::string help = suggest(name, names);
    if (help.empty() && !file_.section(".symtab") && file_.debug_file().empty()) {
      help = "the file is stripped, so only what it exports has a name; install its debug symbols";
    }
    if (help.empty() && name != "*")
      help = fmt::format("list them with -l 'uprobe:{}:*'", binary_.name);
    return MissingProbe(fmt::format("{} has no function `{}`", binary_.name, name), help);
  }

 private:
  std::optional<Error> refuse(const Symbol& symbol) const {
    const std::string_view name = table_.name(symbol);
    if (symbol.kind == SymbolTable::Kind::indirect_function) {
      return Error(
          fmt::format("`{}` runs only once, to choose the version that suits this CPU", name),
          fmt::format("probe the versions: -l 'uprobe:{}:*{}_*'", binary_.name, name));
    }
    // A uretprobe replaces the return address.
    if (is_fragment(name) || (is_return_ && name == "_start")) {
      return Error(fmt::format("`{}` is not a function that is called", name),
                   fmt::format("probe its address with a uprobe: {:#x}", symbol.address));
    }
    if (is_return_ && is_go_ && name.find('.') != std::string_view::npos) {
      return Error("a uretprobe would crash a Go program, which moves its stacks",
                   "put uprobes at the offsets of the function's return instructions");
    }
    return std::nullopt;
  }

  void require_instruction(uint64_t known_start, uint64_t address) const {
    if (address == known_start) return;
    constexpr uint64_t longest_instruction = 15;
    const std::string code = file_.read(file_.offset_of(known_start).value_or(0),
                                        address - known_start + longest_instruction);
    const std::string start = run_in_child("the disassembler", [&] {
      std::optional<size_t> found;
      reinterpret_cast<InstructionStart*>(load_module(
          "disassembler", "corescope_instruction_start"))(code, address - known_start, found);
      return found ? std::to_string(*found) : "";
    });
    if (start.empty()) {
      throw Error(fmt::format("cannot tell whether an instruction starts at {:#x}", address));
    }
    if (const uint64_t distance = std::stoull(start); known_start + distance != address) {
      throw Error(fmt::format("`{}` is in the middle of an instruction", pattern_.text),
                  fmt::format("that instruction starts at offset {}, address {:#x}", distance,
                              known_start + distance));
    }
  }

  Hook make(const std::string& place, uint64_t address, const Symbol* symbol,
            const std::string& operands) const {
    const hook::UserCode code{
        .path = binary_.path, .offset = file_.offset_of(address).value_or(0), .operands = operands};
    Hook hook = pattern_.hook(is_return_ ? HookSite(hook::Uretprobe{code}) : hook::Uprobe{code},
                              fmt::format("{}:{}", binary_.name, place));
    hook.func = symbol != nullptr ? table_.name(*symbol) : place;
    if (settings_.cpp_demangle) hook.func = demangle(hook.func.c_str());
    return hook;
  }

  const Pattern& pattern_;
  bool is_return_;
  const Binary& binary_;
  const Settings& settings_;
  ElfFile file_;
  SymbolTable table_;
  bool is_go_ = file_.section(".note.go.buildid") || file_.section(".gopclntab");
};

template <typename Site>
std::vector<Hook> resolve_uprobe(const Pattern& pattern, const ProbeEnvironment& environment) {
  std::vector<std::string> parts = pattern.parts;
  if (parts.size() == 1 && pattern.is_listing) parts.emplace_back("*");
  if ((parts.size() != 2 && (parts.size() != 3 || parts[1] != "cpp")) || parts[0].empty() ||
      parts.back().empty()) {
    throw pattern.malformed();
  }
  if (parts[0] == "*" && environment.target.pid == 0) {
    throw Error("`*` stands for the binaries of one process", "name the process with -p or -c");
  }
  std::string name = parts.back();
  uint64_t offset = 0;
  if (const size_t plus = name.rfind('+'); plus != std::string::npos && isdigit(name[plus + 1])) {
    if (Site::kind.is_return) throw pattern.malformed("a uretprobe takes no offset");
    offset = pattern.number(name.substr(plus + 1));
    name.erase(plus);
    if (has_wildcard(name)) throw pattern.malformed("an offset needs one function");
  }

  std::vector<Hook> hooks;
  const std::vector<Binary> binaries = find_binaries(parts[0], environment.target);
  for (const Binary& binary : binaries) {
    const Resolver resolver(pattern, Site::kind.is_return, binary, environment.settings);
    if (isdigit(name[0]) != 0) {
      resolver.add_address(pattern.number(name) + offset, hooks);
    } else {
      resolver.add_functions(name, offset, hooks);
    }
    if (!hooks.empty() || binaries.size() > 1) continue;
    // Since glibc 2.34 these are empty shells, and their functions are in libc.
    for (const char* shell : {"libpthread", "libdl", "librt", "libutil"}) {
      if (!glob_match(fmt::format("*/{}.so*", shell), binary.name)) continue;
      Pattern moved = pattern;
      moved.parts[0] = "libc";
      return resolve_uprobe<Site>(moved, environment);
    }
    throw resolver.missing(name);
  }
  std::sort(hooks.begin(), hooks.end(), [](const Hook& left, const Hook& right) {
    return std::tie(left.name, left.as<hook::UserCode>()->offset) <
           std::tie(right.name, right.as<hook::UserCode>()->offset);
  });
  return hooks;
}

// A hook at a function's entry keeps in `operands` the pattern that found it, so that the DWARF of
// all its matches is read in one go.
const DwarfFunction* described(const Hook& hook) {
  static std::map<std::pair<std::string, std::string>, std::map<uint64_t, DwarfFunction>> read;
  const hook::UserCode& code = *hook.as<hook::UserCode>();
  if (code.operands.empty()) return nullptr;
  const auto [batch, is_new] = read.try_emplace({code.path, code.operands});
  if (is_new) {
    const ElfFile file(code.path);
    const SymbolTable table = file.symbols(file.debug_file());
    std::map<uint64_t, bool> functions;
    for (const Symbol& symbol : matching(table, code.operands)) {
      // The compiler's own copies, such as "f.isra.0", take their arguments as it sees fit.
      functions[symbol.address] =
          std::string_view(table.name(symbol)).find('.') == std::string::npos;
    }
    for (auto& [address, function] : read_dwarf_functions(code.path, functions)) {
      batch->second[file.offset_of(address).value_or(0)] = std::move(function);
    }
  }
  const auto found = batch->second.find(code.offset);
  return found != batch->second.end() ? &found->second : nullptr;
}

std::optional<Arguments> uprobe_arguments(const Hook& hook,
                                          const ProbeEnvironment& /*environment*/) {
  const DwarfFunction* function = described(hook);
  if (function == nullptr) return std::nullopt;
  Arguments all;
  for (const auto& [name, id, operand] : function->parameters) {
    const Type type = type_from_btf(function->types, id);
    if (!type.is_scalar() && !type.is(Kind::record)) continue;
    all.push_back({name, operand_value(hook, operand, type),
                   c_declaration(function->types.get(), id) + " " + name});
  }
  return all;
}

// Scripts treat `retval` as a number, so DWARF only gives it a sign and a width, or fields.
Node uprobe_result(const Hook& hook, const ProbeEnvironment& /*environment*/) {
  const DwarfFunction* function = described(hook);
  const Type type = function != nullptr ? type_from_btf(function->types, function->result) : Type{};
  if (type.is(Kind::floating)) {
    throw Error(
        fmt::format("`{}` returns a float, in a register that probes cannot read", hook.func));
  }
  if (type.is(Kind::integer) || type.is(Kind::boolean)) {
    return build::convert(call_result(), Type::integer(std::min(type.size, 8U), type.is_signed));
  }
  const bool has_fields = type.is(Kind::pointer) && type.element().is(Kind::record);
  return has_fields ? build::convert(call_result(), type) : call_result();
}

}  // namespace

extern const Provider uprobe_provider = {
    .help = {.name = "uprobe",
             .aliases = {"u"},
             .syntax = "uprobe:BINARY:[cpp:]FUNCTION[+OFFSET], uprobe:BINARY:ADDRESS",
             .summary =
                 "The entry of a function of a program or library, or any instruction of it.",
             .example = "uprobe:libc:malloc /pid == target/ { @bytes = hist(arg0); }"},
    .resolve = resolve_uprobe<hook::Uprobe>,
    .named_arguments = uprobe_arguments,
    .numbered_argument = register_argument,
    .context_value = register_context,
    .has_uniform_arguments = true,
};

extern const Provider uretprobe_provider = {
    .help = {.name = "uretprobe",
             .aliases = {"ur"},
             .syntax = "uretprobe:BINARY:[cpp:]FUNCTION",
             .summary = "The return from a function of a program or library.",
             .example = "uretprobe:libc:read /pid == target/ { @bytes = hist(retval); }"},
    .resolve = resolve_uprobe<hook::Uretprobe>,
    .return_value = uprobe_result,
    .context_value = register_context,
    .has_uniform_arguments = true,
};

std::optional<Type> find_probe_type(const Hook& hook, std::string_view name,
                                    const ProbeEnvironment& environment) {
  if (const auto* code = hook.as<hook::UserCode>())
    return find_dwarf_type(code->path, std::string(name));
  std::string module;
  if (const auto* place = hook.as<hook::InKernel>()) module = place->module;
  // A tracepoint's category is often also the name of its module.
  if (const auto* event = hook.as<hook::TraceEvent>()) module = event->category;
  const std::shared_ptr<btf> types = module.empty() ? nullptr : environment.kernel.types(module);
  return types ? find_btf_type(types, name) : std::nullopt;
}

}  // namespace corescope
