#include "system/base/loadable_modules.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"

namespace corescope {

std::string installed_path(std::string_view relative) {
  const Owned<char, free> program(realpath("/proc/self/exe", nullptr));
  if (!program) throw Error("cannot find this program's own file", "mount /proc");
  std::string prefix = program.get();
  prefix.erase(prefix.rfind('/'));
  // In the portable archive, the file that runs is the dynamic loader, in libexec.
  if (prefix.ends_with("/bin") || prefix.ends_with("/libexec")) prefix.erase(prefix.rfind('/'));
  return fmt::format("{}/{}", prefix, relative);
}

void* load_module(std::string_view module, const char* function) {
  const std::string path = installed_path(fmt::format("lib/corescope/{}.so", module));
  if (access(path.c_str(), F_OK) != 0) {
    throw Error(fmt::format("this installation of corescope lacks the module {}", module),
                "use a package or a build from source, which have all modules");
  }
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* address = library != nullptr ? dlsym(library, function) : nullptr;
  if (address == nullptr) throw Error(fmt::format("cannot load {}: {}", module, dlerror()));
  return address;
}

}  // namespace corescope
