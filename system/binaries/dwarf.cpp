#include "system/binaries/dwarf.h"

#include "system/base/child_process.h"
#include "system/base/loadable_modules.h"
#include "system/binaries/debug_files.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

ModuleReply ask(const std::string& binary, const std::map<uint64_t, bool>& functions,
                const std::string& name) {
  const std::string path = find_dwarf_file(ElfFile(binary));
  if (path.empty()) return ModuleReply(ModuleReply::encode("", ""));
  return ModuleReply(run_in_child("the reader of " + path + "'s DWARF", [&] {
    std::string reply;
    reinterpret_cast<ReadDwarf*>(load_module("dwarf", "corescope_read_dwarf"))(path, functions,
                                                                               name, reply);
    return reply;
  }));
}

}  // namespace

std::map<uint64_t, DwarfFunction> read_dwarf_functions(const std::string& path,
                                                       const std::map<uint64_t, bool>& functions) {
  const ModuleReply reply = ask(path, functions, "");
  std::map<uint64_t, DwarfFunction> found;
  for (const std::vector<std::string>& row : reply.rows) {
    DwarfFunction& function = found[std::stoull(row[0])];
    const uint32_t type = std::stoul(row[1]);
    if (row.size() == 2) {
      function = {.types = reply.types, .result = type};
    } else {
      function.parameters.push_back({row[2], type, row[3]});
    }
  }
  return found;
}

std::optional<Type> find_dwarf_type(const std::string& path, const std::string& name) {
  // The checker asks again for each hook and each cast.
  static std::map<std::pair<std::string, std::string>, std::optional<Type>> answers;
  const auto [answer, is_new] = answers.try_emplace({path, name});
  if (is_new) {
    const ModuleReply reply = ask(path, {}, name);
    if (!reply.rows.empty())
      answer->second = type_from_btf(reply.types, std::stoul(reply.rows[0][0]));
  }
  return answer->second;
}

}  // namespace corescope
