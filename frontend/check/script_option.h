#pragma once

#include <string>

namespace corescope {

// An `option`, an `argument` or a call of getopt.
struct ScriptOption {
  std::string name;  // the key in Invocation::options; its flag is this with `-` for `_`
  char letter = 0;
  std::string doc;
  std::string type;  // "bool" takes no value; "integer", "float" or "string"
  std::string default_text;
  bool is_argument = false;
  bool is_required = false;
};

}  // namespace corescope
