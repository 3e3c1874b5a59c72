// DWARF's types as BTF, and small conveniences for libdw.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "system/binaries/modules/btf_writer.h"

namespace corescope {

struct DwarfPaths;
using AddressSpan = std::pair<uint64_t, uint64_t>;  // the start, and the address after the end

// A debugging information entry. Attributes are also looked for in the entry that it completes.
class Die {
 public:
  explicit Die(Dwarf_Die die) : die_(die) {}

  Dwarf_Die* get() const { return &die_; }
  int tag() const { return dwarf_tag(&die_); }
  bool is_record() const;
  const char* name() const;
  std::optional<uint64_t> number(int attribute) const;
  bool has(int attribute) const { return dwarf_hasattr(&die_, attribute) != 0; }
  std::optional<Die> type() const;       // nothing for void
  std::optional<Die> bare_type() const;  // without typedefs and qualifiers
  uint64_t size() const;
  std::vector<Die> children() const;
  std::vector<AddressSpan> ranges() const;  // of its code
  uint64_t entry() const;                   // where a function is entered; 0 if it has no code

 private:
  mutable Dwarf_Die die_;  // libdw caches in it
};

// Throws Error. The child process ends with its answer, so the result is never closed.
Dwarf* open_dwarf(const DwarfPaths& paths);
std::vector<Die> units_of(Dwarf* dwarf);
std::vector<Die> functions_of(const Die& unit);
// The function, and then the blocks and inlined calls around an address in it, outermost first.
std::vector<Die> scopes_at(const Die& function, uint64_t address);

// Whether a name from the file can stand in a row of a ModuleReply.
inline bool fits_in_row(std::string_view text) {
  return text.find_first_of("\t\n") == std::string_view::npos;
}

class DwarfTypes {
 public:
  explicit DwarfTypes(Dwarf* dwarf) : dwarf_(dwarf) {}

  // `name` is "struct x", which may be a class, "union x", "enum x" or a typedef.
  std::optional<Die> find(const std::string& name);
  // The definition of a record that this unit only declares, if another has one.
  Die complete(const Die& type);
  int id_of(const std::optional<Die>& type);
  std::string finish() { return writer_.finish(); }

 private:
  void index(const Die& scope, int depth);
  void write(const Die& type, btf* out);
  void write_array(const Die& type, btf* out);
  void write_record(const Die& type, btf* out);

  Dwarf* dwarf_;
  BtfWriter writer_;
  std::optional<std::unordered_map<std::string, Die>> definitions_;
};

}  // namespace corescope
