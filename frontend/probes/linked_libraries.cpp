#include "frontend/probes/linked_libraries.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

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

// Gives "" if there is none.
std::string LinkedLibraries::find_library(const std::string& name, const std::string& needed_by) {
  std::vector<std::string> folders = linking_of(needed_by).search_path;
  if (const char* variable = getenv("LD_LIBRARY_PATH")) {
    std::ranges::copy(split(variable, ':'), std::back_inserter(folders));
  }
  std::error_code ignored;
  const std::string origin = std::filesystem::canonical(needed_by, ignored).parent_path();
  std::vector<std::string> places;
  for (std::string folder : folders) {
    for (const std::string_view spelling : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(spelling)) folder.replace(0, spelling.size(), origin);
    }
    places.push_back(folder + "/" + name);
  }
  places.push_back(name);
  for (const std::string& place : places) {
    try {
      return find_binaries(place, target_).front().path;
    } catch (const Error&) {
      continue;
    }
  }
  return "";
}

const LinkedLibraries::Closure& LinkedLibraries::closure_of(const std::string& path) {
  const auto [entry, is_new] = closures_.try_emplace(path, Closure{{path}});
  Closure& closure = entry->second;
  std::set<std::string> seen;
  for (size_t next = 0; is_new && next < closure.paths.size(); next++) {
    const std::string user = closure.paths[next];
    for (const std::string& name : linking_of(user).needed) {
      if (!seen.insert(name).second) continue;
      const std::string library = find_library(name, user);
      closure.is_complete &= !library.empty();
      if (!library.empty()) closure.paths.push_back(library);
    }
  }
  return closure;
}

std::vector<LinkedLibraries::Definition> LinkedLibraries::definitions(const std::string& path,
                                                                      const std::string& name) {
  if (target_.pid != 0 && loaded_by_target_.empty()) {
    try {
      for (const Binary& binary : find_binaries("*", target_)) {
        loaded_by_target_.push_back(binary.path);
      }
    } catch (const Error&) {
      loaded_by_target_ = {path};  // the target is a script, or has ended
    }
  }
  std::vector<std::string> files = closure_of(path).paths;
  std::ranges::copy(loaded_by_target_, std::back_inserter(files));
  std::vector<Definition> found;
  for (const std::string& file : files) {
    const auto is_same_file = [&](const Definition& other) {
      std::error_code ignored;
      return std::filesystem::equivalent(other.path, file, ignored);
    };
    auto [next, end] = linking_of(file).exported_functions.equal_range(name);
    if (next == end || std::ranges::any_of(found, is_same_file)) continue;
    for (; next != end; ++next) found.push_back({file, next->second});
  }
  return found;
}

bool LinkedLibraries::leaves_stacks_alone(const std::string& path) {
  // Any program may load a library. A static program does not show what it uses.
  if (!ElfFile(path).section(".interp") || !linking_of(path).soname.empty()) return false;
  const Closure& closure = closure_of(path);
  return closure.is_complete && std::ranges::all_of(closure.paths, [&](const std::string& file) {
           // glibc can do all of these things, but does them only when it is asked to.
           return is_glibc(file) ||
                  (!ElfFile(file).section(".gcc_except_table") &&
                   std::ranges::none_of(linking_of(file).imports, handles_stacks));
         });
}

}  // namespace corescope
