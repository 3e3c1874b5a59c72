#include "system/kernel/process_tree.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {

uint32_t status_field(uint32_t tid, const std::string& name) {
  const std::string status = read_file(fmt::format("/proc/{}/status", tid)).value_or("");
  const std::string label = '\n' + name + ':';
  return labelled_number<uint32_t>(status, label).value_or(0);
}

void add_descendants(std::vector<uint32_t>& pids) {
  std::map<uint32_t, std::vector<uint32_t>> children;
  for (const std::string& name : list_folder("/proc")) {
    const uint32_t pid = parse_number<uint32_t>(name).value_or(0);
    if (pid != 0) children[status_field(pid, "PPid")].push_back(pid);
  }
  std::set<uint32_t> known(pids.begin(), pids.end());
  for (size_t i = 0; i < pids.size(); ++i) {
    for (const uint32_t child : children[pids[i]]) {
      if (known.insert(child).second) pids.push_back(child);
    }
  }
}

// This is the field `cminflt` of proc(5). The fields are counted from the end of the process's
// name, which may hold spaces.
uint64_t faults_of_ended_children(uint32_t pid) {
  constexpr size_t field = 9;
  const std::string line = read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  const std::vector<std::string> fields = split(line.substr(line.rfind(')') + 1), ' ');
  return fields.size() > field ? parse_number<uint64_t>(fields[field]).value_or(0) : 0;
}

}  // namespace corescope
