#include "frontend/imports/paths.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "system/base/diagnostics.h"
#include "system/base/files.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

}  // namespace

std::string trusted_path(const std::string& path, Span span) {
  const Owned<char, free> resolved(realpath(path.c_str(), nullptr));
  if (!resolved) throw Error(span, fmt::format("cannot import {}: {}", path, strerror(errno)));
  std::string real = resolved.get();
  for (const std::string& part : {real, folder_of(real), folder_of(path)}) {
    struct stat status{};
    if (stat(part.c_str(), &status) != 0 || (status.st_mode & S_IWOTH) != 0) {
      throw Error(span, fmt::format("cannot import {}: {} is writable by everyone", path, part),
                  "move the file, or run chmod o-w");
    }
  }
  return real;
}

std::vector<std::string> imported_files(const ast::Import& import, const Invocation& invocation) {
  std::vector<std::string> folders = invocation.include_folders;
  folders.insert(folders.begin(), folder_of(import.span.source->name));
  for (const std::string& folder : folders) {
    const std::string base =
        import.path.starts_with('/') ? import.path : folder + "/" + import.path;
    for (const std::string& path : {base, base + ".cs", base + ".bt"}) {
      struct stat status{};
      if (stat(path.c_str(), &status) != 0) continue;
      if (S_ISREG(status.st_mode)) return {path};
      std::vector<std::string> files;
      for (const std::string& name : list_folder(path)) {
        if (name.ends_with(".cs") || name.ends_with(".bt") || name.ends_with(".h")) {
          files.push_back(fmt::format("{}/{}", path, name));
        }
      }
      return files;
    }
  }
  throw Error(import.span, fmt::format("cannot find `{}` to import", import.path),
              "imports are looked for beside the script, and in the folders of -I");
}

}  // namespace corescope
