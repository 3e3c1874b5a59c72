// The BPF programs of an object: what each does before and after its handlers.
#pragma once

#include "codegen/unit.h"

namespace corescope {

struct BpfProgram {
  std::string name;
  std::string section;
  Span span;
};

// Those of the unit's part: the entries in order, then the services.
std::vector<BpfProgram> define_programs(Unit& unit);

}  // namespace corescope
