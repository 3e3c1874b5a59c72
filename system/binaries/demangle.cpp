// Demangles with libiberty. Its callback interfaces allocate next to nothing, so an exception can
// stop them half way. That matters because a short name can refer to its own parts so often that
// it would take for ever to spell out.
#include <stdexcept>
#include <string>

#include "system/binaries/symbol_table.h"

#define HAVE_DECL_BASENAME 1  // or libiberty declares it again, differently
#include <libiberty/demangle.h>

namespace corescope {
namespace {

constexpr size_t longest_demangled_name = 16384;

// Empty if the name is not in the demangler's scheme, or is too long.
std::string demangle_with(decltype(rust_demangle_callback)& demangler, const char* name,
                          int options) {
  const auto append = [](const char* piece, size_t size, void* result) {
    if (static_cast<std::string*>(result)->append(piece, size).size() > longest_demangled_name) {
      throw std::length_error("demangled name");
    }
  };
  std::string result;
  try {
    return demangler(name, options, append, &result) != 0 ? result : "";
  } catch (const std::length_error&) {
    return "";
  }
}

// In Rust's v0 scheme, "FG" or "DG" and a number introduce that many lifetimes. libiberty counts
// through them even where it prints nothing, so a huge number would hang it. The same letters also
// occur in identifiers and hashes. To tell the two apart, we spoil each "G" that a long number
// follows, and see whether the name still parses.
bool binds_countless_lifetimes(std::string name) {
  bool is_spoiled = false;
  for (size_t at = 1; at + 3 < name.size(); ++at) {
    if (name[at] != 'G' || (name[at - 1] != 'F' && name[at - 1] != 'D')) continue;
    if (name[at + 1] == '_' || name[at + 2] == '_') continue;
    name[at] = 'H';
    is_spoiled = true;
  }
  return is_spoiled && demangle_with(rust_demangle_callback, name.c_str(), 0).empty();
}

}  // namespace

bool is_mangled(std::string_view name) { return name.starts_with("_Z") || name.starts_with("_R"); }

std::string demangle(const char* name, bool with_parameters) {
  if (name[0] != '_' || (name[1] == 'R' && binds_countless_lifetimes(name))) return name;
  // Rust goes first, because the names of its older scheme are also valid in that of C++.
  std::string result = demangle_with(rust_demangle_callback, name, 0);
  if (result.empty()) {
    const int options = DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0);
    result = demangle_with(cplus_demangle_v3_callback, name, options);
  }
  return result.empty() ? name : result;
}

}  // namespace corescope
