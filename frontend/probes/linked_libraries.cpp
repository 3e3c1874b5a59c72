#include "frontend/probes/linked_libraries.h"

#include <algorithm>

#include "frontend/probes/binaries.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// Code that calls one of these may read a return address, or come back to one on another stack.
// longjmp is not among them, because the kernel notices the frames that it has left.
constexpr const char* stack_handlers[] = {
    "_Unwind_*", "__cxa_throw",    "__gxx_personality*", "backtrace", "unw_*",
    "_U[Lx]*",   "swapcontext",    "setcontext",         "dl*open",   "dl*sym",
    "clone",     "pthread_cancel", "*_fcontext"};

bool handles_stacks(const std::string& import) {
  return std::ranges::any_of(stack_handlers,
                             [&](const char* pattern) { return glob_match(pattern, import); });
}

}  // namespace

const DynamicLinking& LinkedLibraries::linking_of(const std::string& path) {
  const auto known = linkings_.find(path);
  if (known != linkings_.end()) return known->second;
  return linkings_.emplace(path, DynamicLinking(ElfFile(path))).first->second;
}

bool LinkedLibraries::is_glibc(const std::string& path) {
  const std::string& soname = linking_of(path).soname;
  return soname == "libc.so.6" || soname == "libm.so.6" || soname.starts_with("ld-linux");
}

const std::vector<Binary>& LinkedLibraries::loaded_with(const std::string& path) {
  const auto known = loaded_.find(path);
  if (known != loaded_.end()) return known->second;
  return loaded_.emplace(path, binaries_loaded_with(path, target_)).first->second;
}

std::vector<LinkedLibraries::Definition> LinkedLibraries::definitions(const std::string& path,
                                                                      const std::string& name) {
  std::vector<Definition> found;
  for (const Binary& file : loaded_with(path)) {
    auto [next, end] = linking_of(file.path).exported_functions.equal_range(name);
    for (; next != end; ++next) found.push_back({file.path, next->second});
  }
  return found;
}

bool LinkedLibraries::leaves_stacks_alone(const std::string& path) {
  // Any program may load a library. A static program does not show what it uses.
  if (!ElfFile(path).section(".interp") || !linking_of(path).soname.empty()) return false;
  return std::ranges::all_of(loaded_with(path), [&](const Binary& file) {
    // glibc can do all of these things, but does them only when it is asked to.
    return is_glibc(file.path) ||
           (!ElfFile(file.path).section(".gcc_except_table") &&
            std::ranges::none_of(linking_of(file.path).imports, handles_stacks));
  });
}

}  // namespace corescope
