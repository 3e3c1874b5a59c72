#include "frontend/program/compiler.h"

#include "frontend/program/tree.h"

namespace corescope {

uint64_t estimated_size(const Program& program, const Node& body) {
  uint64_t size = 0;
  for_each_node(body, [&](const Node& node) {
    if (const auto* access = node.as<op::Map>()) {
      size += program.maps[access->map].guarded ? 60 : 25;
    } else if (node.as<op::Call>() != nullptr || node.as<op::Load>() != nullptr) {
      size += 8;
    } else {
      ++size;
    }
  });
  return size;
}

}  // namespace corescope
