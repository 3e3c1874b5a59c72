#pragma once

#include <string>

namespace corescope {

// The entry of a function or a setting in --help and in the reference.
struct FunctionHelp {
  std::string name;
  std::string signature;
  std::string summary;
  std::string example;  // a whole script
};

}  // namespace corescope
