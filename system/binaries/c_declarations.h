// The C that a script brings, read by the Clang libraries in a child process.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "system/base/source.h"
#include "system/binaries/btf_index.h"

namespace corescope {

// What the C may need to know of the traced kernel.
struct KernelForC {
  std::function<std::shared_ptr<btf>()> types;  // called only if they are needed; may give null
  std::string release;                          // names the folder of its headers
  uint32_t page_size = 0;
};

struct CRequest {
  struct Piece {
    Span span;
    std::string text;
  };

  std::vector<Piece> pieces;
  std::set<std::string> wanted;  // every name and type name ("struct x") that the script uses
  std::vector<std::string> include_folders, include_files;
  KernelForC kernel;
  // Looks the wanted names up as constants in the user-space headers, in place of reading any C.
  bool searches_public_headers = false;
};

struct CDeclarations {
  std::shared_ptr<btf> types;  // the structs, unions, enums and typedefs
  // Object-like macros among the wanted names, each as an expression of our language: its value if
  // Clang can work that out, else its expanded text.
  std::map<std::string, std::string> macros;
  // The help for a name that is still unknown, if installing the kernel's headers may bring it.
  std::string help;
};

// A kernel header that is not installed is replaced by the kernel's BTF and the usual constants.
// Throws Error.
CDeclarations read_c_declarations(const CRequest& request);

}  // namespace corescope
