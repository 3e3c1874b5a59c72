#include "frontend/program/compiler.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "frontend/program/stack_walker.h"
#include "frontend/program/tree.h"

namespace corescope {
namespace {

// Each part loads LLVM again, which takes as long as compiling about this many instructions.
constexpr uint64_t least_size_of_part = 300;
constexpr uint64_t size_of_empty_program = 30;

// A rough measure of the time that a tree takes to compile and to verify, in BPF instructions.
uint64_t estimated_size(const Program& program, const Node& body) {
  uint64_t size = 0;
  for_each_node(body, [&](const Node& node) {
    if (const auto* access = node.as<op::Map>()) {
      size += program.maps[access->map].stored_in<storage::GuardedHash>() != nullptr ? 60 : 25;
    } else if (uses_walker(node, program.settings)) {
      size += 700;  // it is compiled already, but is verified again for each program
    } else if (node.as<op::Call>() != nullptr || node.as<op::Load>() != nullptr) {
      size += 8;
    } else {
      ++size;
    }
  });
  return size;
}

struct SizedProgram {
  uint64_t size;
  bool is_service;
  uint32_t index;
};

std::vector<SizedProgram> size_programs(const Program& program) {
  std::vector<SizedProgram> sized;
  for (uint32_t index = 0; index < program.kernel_entries.size(); ++index) {
    sized.push_back({size_of_empty_program, false, index});
    for (const uint32_t handler : handlers_of({program.kernel_entries[index]})) {
      sized.back().size += estimated_size(program, program.handlers[handler].body);
    }
  }
  for (uint32_t index = 0; index < program.services.size(); ++index) {
    const uint64_t size = estimated_size(program, program.services[index].body);
    sized.push_back({size_of_empty_program + size, true, index});
  }
  return sized;
}

}  // namespace

// The largest program that is left goes to the part that has the least so far.
std::vector<ObjectPart> split_into_parts(const Program& program, uint32_t most_parts) {
  std::vector<SizedProgram> programs = size_programs(program);
  std::ranges::sort(programs, std::greater(), [](const SizedProgram& one) {
    return std::tie(one.size, one.is_service, one.index);
  });
  // The largest program fills a part alone, so only the others make more parts worth having.
  uint64_t rest = 0;
  for (size_t i = 1; i < programs.size(); ++i) rest += programs[i].size;
  const uint64_t count = std::min<uint64_t>(
      {1 + rest / least_size_of_part, std::max<size_t>(programs.size(), 1), most_parts});

  std::vector<ObjectPart> parts(count);
  std::vector<uint64_t> sizes(count);
  for (const SizedProgram& one : programs) {
    const size_t taker = std::ranges::min_element(sizes) - sizes.begin();
    sizes[taker] += one.size;
    (one.is_service ? parts[taker].services : parts[taker].entries).push_back(one.index);
  }
  for (uint32_t index = 0; index < count; ++index) {
    parts[index].index = index;
    std::ranges::sort(parts[index].entries);
    std::ranges::sort(parts[index].services);
  }
  return parts;
}

}  // namespace corescope
