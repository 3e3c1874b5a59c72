#include "frontend/probes/user/user_places.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "frontend/probes/function_names.h"
#include "system/base/text.h"
#include "system/binaries/debug_files.h"
#include "system/binaries/dwarf.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/probe_sites.h"

namespace corescope {
namespace {

using Symbol = SymbolTable::Entry;

bool is_piece(std::string_view name) {
  return is_cold_part(name) || name.find(".part.") != std::string_view::npos;
}

// A C++ or Rust function has up to three names: mangled, plain, and with its parameters.
bool is_named_by(const std::string& pattern, bool is_wild, const char* name) {
  const auto fits = [&](std::string_view text) {
    return text == pattern || (is_wild && glob_match(pattern, std::string(text)));
  };
  if (fits(name)) return true;
  const std::string_view original = without_clone_suffixes(name);
  if (original != name && fits(original)) return true;
  return is_mangled(name) && !is_piece(name) &&
         fits(demangle(std::string(original).c_str(), pattern.find('(') != std::string::npos));
}

// By address, and of the aliases at one address the best known first.
std::vector<Symbol> matching_functions(const SymbolTable& table, const std::string& pattern,
                                       bool is_wild) {
  std::vector<Symbol> found;
  for (auto symbol = table.entries.rbegin(); symbol != table.entries.rend(); ++symbol) {
    if (symbol->kind != SymbolTable::Kind::data &&
        is_named_by(pattern, is_wild, table.name(*symbol))) {
      found.push_back(*symbol);
    }
  }
  return found;
}

class PlaceFinder {
 public:
  PlaceFinder(const Pattern& pattern, const Binary& binary, const UserSelector& selector,
              bool is_unsafe)
      : pattern_(pattern),
        binary_(binary),
        selector_(selector),
        is_unsafe_(is_unsafe),
        code_(machine_code(binary.path)) {}

  std::vector<UserPlace> by_address() const {
    const uint64_t address = pattern_.number(selector_.function) + selector_.offset;
    if (!code_.file().code_section_at(address)) {
      throw Error(fmt::format("{:#x} is not in the code of {}", address, binary_.name),
                  "give an address as nm or objdump shows it");
    }
    require_instruction(address);
    UserPlace place = place_at(address, ":" + pattern_.parts.back());
    place.is_exact = true;
    return {place};
  }

  std::vector<UserPlace> by_name() const {
    const std::optional<std::set<uint64_t>> allowed = functions_in_source();
    std::vector<UserPlace> places;
    // Names such as `main.(*Cart).Add` and `f(char*)` look like patterns, and as such would match
    // other functions too. So a pattern is one only if no function has exactly that name.
    const std::string wanted = without_hex_escapes(selector_.function);
    std::vector<Symbol> symbols = matching_functions(code_.symbols(), wanted, false);
    const bool is_wild = symbols.empty() && has_wildcard(wanted);
    if (is_wild && selector_.offset != 0) throw pattern_.malformed("an offset needs one function");
    if (is_wild) symbols = matching_functions(code_.symbols(), wanted, true);
    for (const Symbol& symbol : symbols) {
      const char* name = code_.symbols().name(symbol);
      if (!code_.file().offset_of(symbol.address) ||
          (allowed && !allowed->contains(symbol.address)))
        continue;
      if (const std::optional<Error> refusal = refuse(symbol)) {
        if (is_wild) continue;
        throw Error(*refusal);
      }
      // Two probes at one address would count each call twice.
      const uint64_t address = symbol.address + selector_.offset;
      if (!places.empty() && places.back().address == address && !pattern_.is_listing) continue;
      std::string label = label_of(name);
      if (selector_.offset != 0) {
        if (selector_.offset >= symbol.size && symbol.size != 0) {
          throw Error(fmt::format("offset {} is past the end of `{}`, which has {} bytes",
                                  selector_.offset, name, symbol.size));
        }
        require_instruction(address);
        label += fmt::format("+{}", selector_.offset);
      }
      places.push_back({address, label, name, selector_.offset == 0, selector_.offset != 0});
    }
    return places;
  }

  std::vector<UserPlace> by_line() const {
    std::vector<UserPlace> places;
    for (const Statement& statement : statements()) {
      const std::string function(code_.name_at(statement.function));
      if (!is_named_by(selector_.function, true, function.c_str())) continue;
      require_start_of_statement(statement.address);
      if (statement.may_be_miscounted && !pattern_.is_listing) warn_of_optimised_lines();
      const std::string& file = has_wildcard(selector_.file) ? statement.file : selector_.file;
      places.push_back(place_at(statement.address, fmt::format("@{}:{}", file, statement.line)));
    }
    return places;
  }

 private:
  // A listing spells each name so that a script can use it.
  std::string label_of(const char* name) const {
    if (!selector_.is_cpp) return ":" + (pattern_.is_listing ? function_in_probe(name) : name);
    const std::string text =
        pattern_.is_listing ? function_in_probe(demangle(name)) : demangle(name);
    return text.starts_with('"') ? ":cpp:" + text : fmt::format(":cpp:\"{}\"", text);
  }

  UserPlace place_at(uint64_t address, std::string label) const {
    const Symbol* symbol = code_.symbols().find(address);
    const std::string_view name = code_.name_at(address);
    const std::optional<CodeRange> range = code_.range_at(address);
    const bool is_start =
        symbol != nullptr && symbol->address == address ? true : range && range->start == address;
    return {address, std::move(label), std::string(name), is_start && !is_cold_part(name)};
  }

  void require_dwarf() const {
    if (!find_dwarf_file(code_.file()).empty()) return;
    throw MissingProbe(
        fmt::format("{} has no debug information, so its source files are not known", binary_.name),
        "build it with -g, or install its debug symbols");
  }

  std::vector<Statement> statements() const {
    require_dwarf();
    std::vector<Statement> found =
        find_statements(binary_.path, selector_.file, selector_.first_line, selector_.last_line);
    for (const Statement& statement : found) {
      if (statement.line > selector_.last_line) {
        throw MissingProbe(fmt::format("line {} of {} has no code in {}", selector_.first_line,
                                       selector_.file, binary_.name),
                           fmt::format("the next line that has is {}", statement.line));
      }
      if (statement.file != found.front().file && !has_wildcard(selector_.file)) {
        throw Error(
            fmt::format("`{}` can be {} or {}", selector_.file, found.front().file, statement.file),
            "give more of its path");
      }
    }
    return found;
  }

  // Nothing if the selector names no source file.
  std::optional<std::set<uint64_t>> functions_in_source() const {
    if (selector_.file.empty()) return std::nullopt;
    require_dwarf();
    if (selector_.first_line == 0) return find_functions_of_file(binary_.path, selector_.file);
    std::set<uint64_t> entries;
    for (const Statement& statement : statements()) entries.insert(statement.function);
    return entries;
  }

  std::optional<Error> refuse(const Symbol& symbol) const {
    const std::string_view name = code_.symbols().name(symbol);
    if (symbol.kind == SymbolTable::Kind::indirect_function) {
      return Error(
          fmt::format("`{}` runs only once, to choose the version that suits this CPU", name),
          fmt::format("probe the versions: -l 'uprobe:{}:*{}_*'", binary_.name, name));
    }
    if (!is_executable(symbol.address)) {
      return Error(fmt::format("`{}` is not in the code of {}", name, binary_.name));
    }
    if (is_cold_part(name) && !code_.is_go(symbol.address)) {
      return Error(fmt::format("`{}` is not a function that is called", name),
                   fmt::format("probe its address with a uprobe: {:#x}", symbol.address));
    }
    return std::nullopt;
  }

  bool is_executable(uint64_t address) const {
    return std::ranges::any_of(code_.file().segments(), [&](const GElf_Phdr& segment) {
      return (segment.p_flags & PF_X) != 0 && address - segment.p_vaddr < segment.p_filesz;
    });
  }

  void warn_of_optimised_lines() const {
    warn_about_file(
        fmt::format("`{}` is in optimised code, whose compiler does not mark each run of a line: "
                    "where it has unrolled a loop or copied the line, the probe fires less often",
                    pattern_.text),
        "build that file with -O0, or with GCC at -O1 or -O2, for an exact count");
  }

  // The compiler itself says that an instruction is there, which also covers code that only a
  // computed jump reaches. But a debug file can be wrong, so the code must not contradict it.
  void require_start_of_statement(uint64_t address) const {
    if (reached_instruction_around(code_, address) ||
        std::ranges::count(code_.function_around(address), address, &Instruction::address) == 0) {
      require_instruction(address);
    }
  }

  // A uprobe overwrites the first byte of what it takes for an instruction.
  void require_instruction(uint64_t address) const {
    const std::optional<Instruction> instruction = reached_instruction_around(code_, address);
    if (!instruction && is_unsafe_) return;
    if (!instruction) {
      throw Error(fmt::format("cannot prove that an instruction starts at {:#x}: no way that is "
                              "known leads there from the start of a function",
                              address),
                  "it may be data; if you know that it is not, run with --unsafe");
    }
    if (instruction->address == address) return;
    const Symbol* symbol = code_.symbols().find(address);
    const std::string offset =
        symbol != nullptr ? fmt::format("offset {}, ", instruction->address - symbol->address) : "";
    throw Error(
        fmt::format("`{}` is in the middle of an instruction", pattern_.text),
        fmt::format("that instruction starts at {}address {:#x}", offset, instruction->address));
  }

  const Pattern& pattern_;
  const Binary& binary_;
  const UserSelector& selector_;
  bool is_unsafe_;
  const MachineCode& code_;
};

}  // namespace

bool UserSelector::is_address() const {
  return isdigit(static_cast<unsigned char>(function[0])) != 0;
}

std::string_view without_clone_suffixes(std::string_view name) {
  constexpr std::string_view suffixes[] = {"isra",     "constprop", "specialized",
                                           "lto_priv", "llvm",      "__uniq"};
  for (size_t dot = 0;
       (dot = name.find_last_not_of("0123456789")) != std::string_view::npos && name[dot] == '.';) {
    const size_t start = name.substr(0, dot).rfind('.');
    if (start == std::string_view::npos ||
        std::ranges::count(suffixes, name.substr(start + 1, dot - start - 1)) == 0)
      break;
    name = name.substr(0, start);
  }
  return name;
}

bool is_changed_clone(std::string_view symbol) {
  return std::ranges::any_of(
      std::array{".isra.", ".constprop.", ".part.", ".specialized."},
      [&](const char* suffix) { return symbol.find(suffix) != std::string_view::npos; });
}

std::vector<UserPlace> find_places(const Pattern& pattern, const Binary& binary,
                                   const UserSelector& selector,
                                   const ProbeEnvironment& environment) {
  const PlaceFinder finder(pattern, binary, selector, environment.unsafe);
  if (selector.wants_statements) return finder.by_line();
  return selector.is_address() ? finder.by_address() : finder.by_name();
}

MissingProbe no_such_place(const Binary& binary, const UserSelector& selector) {
  const std::string& name = selector.function;
  if (!selector.file.empty()) {
    const std::string what = name == "*" ? "code" : fmt::format("function `{}`", name);
    const std::string lines =
        selector.first_line > 1 ? fmt::format("line {} of ", selector.first_line) : "";
    return MissingProbe(
        fmt::format("{} has no {} from {}`{}`", binary.name, what, lines, selector.file));
  }
  const MachineCode& code = machine_code(binary.path);
  if (!has_wildcard(name) && has_inlined_function(binary.path, name)) {
    return MissingProbe(
        fmt::format("`{}` is inlined wherever {} calls it", name, binary.name),
        fmt::format("probe its first statement, as in uprobe:{}@FILE:LINE", binary.name));
  }
  std::vector<std::string> names;
  for (const Symbol& symbol : matching_functions(code.symbols(), "*", true)) {
    names.push_back(demangle(code.symbols().name(symbol), false));
  }
  std::string help = suggest(name, names);
  if (help.empty() && !code.file().section(".symtab") && find_debug_file(code.file()).empty() &&
      !code.has_go()) {
    help = "the file is stripped, so only what it exports has a name; install its debug symbols";
  }
  if (help.empty() && name != "*")
    help = fmt::format("list them with -l 'uprobe:{}:*'", binary.name);
  return MissingProbe(fmt::format("{} has no function `{}`", binary.name, name), help);
}

}  // namespace corescope
