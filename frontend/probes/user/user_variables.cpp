#include "frontend/probes/user/user_variables.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "frontend/program/build.h"
#include "system/arch/processor.h"
#include "system/base/byte_reader.h"
#include "system/base/diagnostics.h"
#include "system/binaries/dwarf.h"
#include "system/binaries/dynamic_linking.h"
#include "system/binaries/machine_code.h"

namespace corescope {
namespace {

// The symbol table lists the static symbols of each source file together, after an entry for the
// file. This gives the position of that entry for the address of each.
std::map<uint64_t, size_t> source_files_of_statics(const ElfFile& file) {
  std::map<uint64_t, size_t> files;
  size_t current = 0;
  for (ByteReader table(file.contents(".symtab")); table.remaining() >= sizeof(Elf64_Sym);) {
    const auto symbol = table.read<Elf64_Sym>();
    // The linker lists the symbols that it has made local under a file without a name.
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE)
      current = symbol.st_name != 0 ? table.position() : 0;
    if (current != 0 && ELF64_ST_BIND(symbol.st_info) == STB_LOCAL && symbol.st_size != 0 &&
        symbol.st_other == STV_DEFAULT) {
      files[symbol.st_value] = current;
    }
  }
  return files;
}

// Without DWARF, a function gives its source file away by being static, or by using something that
// is.
std::optional<uint64_t> static_of_same_file(const MachineCode& code, uint64_t address,
                                            const std::set<uint64_t>& variables) {
  const std::map<uint64_t, size_t> files = source_files_of_statics(code.file());
  for (const Instruction& instruction : code.function_around(address)) {
    for (const uint64_t used : {instruction.address, instruction.data, instruction.target}) {
      const auto own = files.find(used);
      if (own == files.end()) continue;
      for (const uint64_t variable : variables) {
        if (files.contains(variable) && files.at(variable) == own->second) return variable;
      }
    }
  }
  return std::nullopt;
}

// A program that uses a library's variable gets a copy of it, and from then on the library uses
// that copy too. It finds it through a slot of its global offset table.
std::optional<uint64_t> slot_of_variable(const MachineCode& code,
                                         const SymbolTable::Entry& variable) {
  if (variable.kind != SymbolTable::Kind::data) return std::nullopt;
  const DynamicLinking linking(code.file());
  for (const auto& [address, slot] : linking.slots) {
    if (!slot.symbol.empty() && slot.address == variable.address) return address;
  }
  return std::nullopt;
}

}  // namespace

std::optional<SymbolTable::Entry> find_user_symbol(const hook::UserCode& site,
                                                   const std::string& name) {
  const MachineCode& code = machine_code(site.path);
  std::map<uint64_t, SymbolTable::Entry> found;
  std::set<uint64_t> variables;
  for (const SymbolTable::Entry& entry : code.symbols().entries) {
    const char* spelling = code.symbols().name(entry);
    if (name != spelling && (!is_mangled(spelling) || name != demangle(spelling, false))) continue;
    found.emplace(entry.address, entry);
    if (entry.kind == SymbolTable::Kind::data) variables.insert(entry.address);
  }
  if (found.empty()) return std::nullopt;
  if (variables.size() < 2)
    return variables.empty() ? found.begin()->second : found.at(*variables.begin());
  const uint64_t address = code.file().address_of(site.offset).value_or(0);
  std::optional<uint64_t> chosen = find_visible_variable(site.path, address, variables);
  if (!chosen) chosen = static_of_same_file(code, address, variables);
  if (!chosen) {
    throw Error(
        fmt::format(
            "{} has {} variables named `{}`, and nothing says which one the probed code uses",
            site.path, variables.size(), name),
        "build it with -g, or probe a function of the variable's own file");
  }
  return found.at(*chosen);
}

Node loaded_address(const hook::UserCode& site, uint64_t address) {
  const ElfFile& file = machine_code(site.path).file();
  if (!file.is_relocated()) return build::constant(Type::uint64(), address);
  // The instruction pointer is at the probe, wherever the file was loaded.
  return build::binary(
      BinaryOp::add, build::context(Type::uint64(), register_offset("ip").value()),
      build::constant(Type::uint64(), address - file.address_of(site.offset).value_or(0)));
}

Node user_variable_address(const Hook& hook, const std::string& name) {
  const auto* site = hook.as<hook::UserCode>();
  if (site == nullptr) throw Error("uaddr() needs a uprobe, a uretprobe or a usdt probe");
  const std::optional<SymbolTable::Entry> symbol = find_user_symbol(*site, name);
  if (!symbol) throw Error(fmt::format("{} has no symbol `{}`", site->path, name));
  const MachineCode& code = machine_code(site->path);
  if (code.file().is_relocated() && hook.kind().is_return) {
    throw Error("a return probe cannot tell where this file is loaded",
                "call uaddr() on entry, and keep it in a map");
  }
  const std::optional<uint64_t> slot = slot_of_variable(code, *symbol);
  Node address = loaded_address(*site, slot.value_or(symbol->address));
  if (slot) address = build::load(Type::uint64(), std::move(address));
  const bool is_narrow = symbol->size == 1 || symbol->size == 2 || symbol->size == 4;
  return build::convert(std::move(address),
                        Type::pointer(Type::integer(is_narrow ? symbol->size : 8, false)));
}

}  // namespace corescope
