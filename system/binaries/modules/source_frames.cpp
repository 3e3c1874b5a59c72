// Finds the inlined calls and source lines of an address. DWARF nests an entry for each inlined
// call in the entry of its caller, and notes there the line of the call:
//
//   subprogram main
//     inlined_subroutine parse, called at main.c:20     main   main.c:20
//       inlined_subroutine next, called at parse.h:7    parse  parse.h:7
//                                                       next   what the line table says
//
// So each function's line comes from the entry inside it, and the innermost's from the line table.
#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

#include "system/base/loadable_modules.h"
#include "system/base/text.h"
#include "system/binaries/source_lines.h"

namespace corescope {
namespace {

constexpr int deepest_nesting = 256;

// Entries of DWARF by the addresses of their code.
class EntriesByAddress {
 public:
  void add(Dwarf_Die entry) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
      // The linker leaves address 0 in the entries of code that it dropped.
      if (start != 0 && start < end) ranges_.try_emplace(start, end, entry);
    }
  }

  std::optional<Dwarf_Die> find(uint64_t address) const {
    auto range = ranges_.upper_bound(address);
    if (range == ranges_.begin() || address >= (--range)->second.first) return std::nullopt;
    return range->second.second;
  }

 private:
  std::map<uint64_t, std::pair<uint64_t, Dwarf_Die>> ranges_;  // start to end and entry
};

std::vector<Dwarf_Die> children_of(Dwarf_Die parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child{};
  for (int status = dwarf_child(&parent, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    children.push_back(child);
  }
  return children;
}

// Functions can stand in namespaces, in classes and in other functions.
void add_functions_below(Dwarf_Die parent, EntriesByAddress& functions, int depth) {
  for (Dwarf_Die child : children_of(parent)) {
    if (dwarf_tag(&child) == DW_TAG_subprogram) functions.add(child);
    if (depth < deepest_nesting) add_functions_below(child, functions, depth + 1);
  }
}

std::string text_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute{};
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

uint64_t number_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute{};
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

std::string function_name_of(Dwarf_Die entry) {
  for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (std::string name = text_of(entry, attribute); !name.empty()) return name;
  }
  return "";
}

class SourceIndex {
 public:
  // Clang writes no index of the units' addresses, so we make our own.
  explicit SourceIndex(Dwarf* dwarf) {
    Dwarf_Die entry{};
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
      units_.add(entry);
    }
  }

  std::vector<SourceFrame> frames_at(uint64_t address) {
    std::optional<Dwarf_Die> unit = units_.find(address);
    if (!unit) return {};
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&*unit, &files, nullptr);
    const auto place = [](SourceFrame& frame, const char* file, uint64_t line) {
      frame.file = file != nullptr ? file : "";
      frame.line = line;
    };

    std::optional<Dwarf_Die> scope = functions_of(*unit).find(address);
    std::vector<SourceFrame> frames = {{.function = scope ? function_name_of(*scope) : ""}};
    while (scope && (scope = inner_scope(*scope, address))) {
      if (dwarf_tag(&*scope) != DW_TAG_inlined_subroutine) continue;
      place(frames.back(),
            dwarf_filesrc(files, number_of(*scope, DW_AT_call_file), nullptr, nullptr),
            number_of(*scope, DW_AT_call_line));
      frames.push_back({.function = function_name_of(*scope)});
    }
    Dwarf_Line* row = dwarf_getsrc_die(&*unit, address);
    int line = 0;
    dwarf_lineno(row, &line);
    place(frames.back(), dwarf_linesrc(row, nullptr, nullptr), line);
    std::ranges::reverse(frames);
    return frames;
  }

 private:
  static std::optional<Dwarf_Die> inner_scope(Dwarf_Die scope, uint64_t address) {
    for (Dwarf_Die child : children_of(scope)) {
      if (dwarf_haspc(&child, address) == 1) return child;
    }
    return std::nullopt;
  }

  const EntriesByAddress& functions_of(Dwarf_Die unit) {
    const auto [functions, is_new] = functions_.try_emplace(unit.cu);
    if (!is_new) return functions->second;
    // With -gsplit-dwarf the unit is only a skeleton, and its entries are in a .dwo file.
    Dwarf_Die split{};
    dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    add_functions_below(split.addr != nullptr ? split : unit, functions->second, 0);
    return functions->second;
  }

  EntriesByAddress units_;
  std::map<Dwarf_CU*, EntriesByAddress> functions_;
};

}  // namespace

// The process ends with its last answer, so what is opened here is never closed.
CORESCOPE_EXPORT void corescope_open_source_lines(int dwarf_file, int supplement,
                                                  FindSourceFrames& find) {
  Dwarf* dwarf = dwarf_begin(dwarf_file, DWARF_C_READ);
  if (dwarf == nullptr) return;
  if (supplement >= 0) dwarf_setalt(dwarf, dwarf_begin(supplement, DWARF_C_READ));
  find = [index = std::make_shared<SourceIndex>(dwarf)](uint64_t address) {
    return index->frames_at(address);
  };
}

}  // namespace corescope
