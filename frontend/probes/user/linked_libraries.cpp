#include "frontend/probes/user/linked_libraries.h"

#include "frontend/probes/user/binaries.h"

namespace corescope {

const DynamicLinking& LinkedLibraries::linking_of(const std::string& path) {
  const auto known = linkings_.find(path);
  if (known != linkings_.end()) return known->second;
  return linkings_.emplace(path, DynamicLinking(ElfFile(path))).first->second;
}

const std::vector<Binary>& LinkedLibraries::loaded_with(const std::string& path) {
  const auto known = loaded_.find(path);
  if (known != loaded_.end()) return known->second;
  return loaded_.emplace(path, binaries_loaded_with(path, target_)).first->second;
}

std::vector<LinkedLibraries::Definition> LinkedLibraries::definitions(const std::string& path,
                                                                      const std::string& name) {
  std::vector<Definition> found;
  for (const Binary& file : loaded_with(path)) {
    auto [next, end] = linking_of(file.path).exported_functions.equal_range(name);
    for (; next != end; ++next) found.push_back({file.path, next->second});
  }
  return found;
}

}  // namespace corescope
