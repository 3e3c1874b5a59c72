#include "system/binaries/c_declarations.h"

#include <bpf/btf.h>

#include "system/base/child_process.h"
#include "system/base/diagnostics.h"
#include "system/base/loadable_modules.h"
#include "system/base/text.h"
#include "system/binaries/modules/modules.h"

namespace corescope {

ModuleReply::ModuleReply(std::string_view reply) {
  const size_t end = reply.find('\0');
  for (const std::string& line : split(reply.substr(0, end), '\n')) {
    if (!line.empty()) rows.push_back(split(line, '\t'));
  }
  reply.remove_prefix(end + 1);
  types = share_btf(reply.empty() ? btf__new_empty() : btf__new(reply.data(), reply.size()));
  if (!types) throw Error("cannot represent these C types as BTF");
}

CDeclarations read_c_declarations(const CRequest& request) {
  const ModuleReply reply(run_in_child("Clang", [&] {
    std::string result;
    reinterpret_cast<ReadC*>(load_module("c_declarations", "corescope_read_c"))(request, result);
    return result;
  }));
  CDeclarations declarations{.types = reply.types};
  for (const std::vector<std::string>& row : reply.rows) {
    (row.size() == 1 ? declarations.help : declarations.macros[row[0]]) = row.back();
  }
  return declarations;
}

}  // namespace corescope
