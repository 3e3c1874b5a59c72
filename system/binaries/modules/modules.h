// What the modules in this folder export. Each brings large libraries, so only a forked child loads
// it. All throw Error.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "system/base/diagnostics.h"
#include "system/binaries/c_declarations.h"

namespace corescope {

// The libraries follow what a file tells them to: to /dev/zero, to a FIFO, or round in circles.
inline void limit_this_child(uint64_t bytes, unsigned seconds) {
  rlimit memory{};
  getrlimit(RLIMIT_DATA, &memory);
  memory.rlim_cur = std::min(memory.rlim_cur, bytes);
  setrlimit(RLIMIT_DATA, &memory);
  alarm(seconds);
}

// A reply is rows of text, and then raw BTF. A row is a line of fields that tabs separate.
struct ModuleReply {
  std::vector<std::vector<std::string>> rows;
  std::shared_ptr<btf> types;

  explicit ModuleReply(std::string_view reply);
  static std::string encode(const std::string& rows, const std::string& types) {
    return rows + '\0' + types;
  }
};

// "corescope_read_c" in c_declarations. The rows are "NAME, TEXT" for a macro, and one of a single
// field for CDeclarations::help.
using ReadC = void(const CRequest& request, std::string& reply);

}  // namespace corescope
