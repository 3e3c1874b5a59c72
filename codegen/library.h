// C code that was compiled to a BPF object file at build time, so that no start has to compile it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "codegen/footprint.h"

namespace corescope {

struct Library {
  std::string function;  // the one that scripts call
  std::string object;
};

// The footprint of the library's function, as its instructions show it.
Footprint measure(const Library& library);

// Gives one object file that has the contents of `object` and of all the libraries. Throws Error.
std::string link_libraries(std::string_view object, const std::vector<Library>& libraries);

}  // namespace corescope
