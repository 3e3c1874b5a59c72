// The files that a program will map when it starts, as far as that can be told beforehand. This
// follows the rules of glibc's dynamic loader, ld.so(8), or those of musl's. The loader itself is
// never asked, as `ldd` would do, because it belongs to the traced program and we are root.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "system/binaries/launch.h"

namespace corescope {

// Whether a library's file has a name that the caller wants.
using LibraryFilter = std::function<bool(const std::string& file_name)>;

class NeededFiles {
 public:
  struct File {
    Binary binary;
    std::vector<std::string> names;  // by which the loader knows it, its DT_SONAME among them
    std::vector<std::string> needed;
    std::string rpath, runpath;  // lists of folders, with colons between them
    std::string interpreter;     // the loader that it asks for
    std::string origin;          // the folder that $ORIGIN stands for
    size_t needed_by = 0;        // the index of the file that brought it in
  };

  // Starts with the launch's program, what is preloaded, and the libraries that those need.
  explicit NeededFiles(Launch launch);
  // Adds a file and the libraries that it needs, as dlopen would.
  void add(const Binary& binary);

  // In the order in which symbols are looked up. What cannot be found or read is left out. If a
  // library has builds for several levels of the processor (glibc-hwcaps), all of them are here.
  const std::vector<File>& files() const { return files_; }

  // The libraries that dlopen would find for the program, in the first place that has any.
  // `pattern` has wildcards, and matches at least the names that `wanted` accepts.
  std::vector<Binary> search(const std::string& pattern, const LibraryFilter& wanted) const {
    return search_for(0, pattern, wanted);
  }

 private:
  void add_one(const Binary& binary, const std::string& name, size_t needed_by);
  void add_library(const std::string& name, size_t needed_by);
  void add_what_is_needed();
  void start_program();

  std::vector<Binary> search_for(size_t user, const std::string& pattern,
                                 const LibraryFilter& wanted) const;
  std::vector<std::string> chosen_folders(size_t user) const;
  std::vector<std::string> system_folders() const;
  bool uses_musl() const;

  Launch launch_;
  std::vector<File> files_;
  size_t completed_ = 0;  // the files before this index have their libraries
  std::vector<std::pair<std::string, std::string>> cache_;  // ld.so.cache: names and paths
};

// The real paths of all that a command maps as it starts. Its one word may also be a library.
std::vector<std::string> files_needed_by(const std::vector<std::string>& command);

// Whether the file is an executable or a library that this processor runs.
bool is_native_elf(const std::string& path);

}  // namespace corescope
