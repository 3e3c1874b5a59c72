// The libraries that a binary is linked to, and the functions that they offer it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend/program/settings.h"
#include "system/binaries/dynamic_linking.h"
#include "system/binaries/file_view.h"

namespace corescope {

class LinkedLibraries {
 public:
  struct Definition {
    std::string path;
    DynamicLinking::Export function;
  };

  explicit LinkedLibraries(const Target& target) : target_(target) {}

  // The functions that the loader may choose for a name that `path` imports: its own, its
  // libraries', and those of anything else that the target has loaded.
  std::vector<Definition> definitions(const std::string& path, const std::string& name);

 private:
  const DynamicLinking& linking_of(const std::string& path);
  const std::vector<Binary>& loaded_with(const std::string& path);

  const Target& target_;
  std::map<std::string, DynamicLinking> linkings_;
  std::map<std::string, std::vector<Binary>> loaded_;
};

}  // namespace corescope
