#include "codegen/parts.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "codegen/stacks.h"
#include "frontend/program/tree.h"

namespace corescope {
namespace {

constexpr uint64_t size_of_empty_program = 30;
// The walker is compiled already, but each program that calls it has it verified again.
constexpr uint64_t size_of_walker = 700;

struct Job {
  size_t index = 0;
  uint64_t size = size_of_empty_program;
  bool walks_stack = false;
};

std::vector<Job> list_jobs(const Program& program) {
  std::vector<Job> jobs;
  const auto add_body = [&](const Node& body) {
    jobs.back().size += estimated_size(program, body);
    jobs.back().walks_stack |=
        any_node(body, [&](const Node& node) { return uses_walker(node, program.settings); });
  };
  for (const Entry& entry : program.kernel_entries) {
    jobs.push_back({jobs.size()});
    for (const uint32_t handler : handlers_of({entry})) add_body(program.handlers[handler].body);
  }
  for (const Handoff& service : program.services) {
    jobs.push_back({jobs.size()});
    add_body(service.body);
  }
  return jobs;
}

}  // namespace

// The largest program that is left goes to the part that has the least so far. But the stack walker
// brings maps of its own, so all the programs that call it go to the first part.
std::vector<bool> programs_in_part(const Program& program, ObjectPart part) {
  std::vector<Job> jobs = list_jobs(program);
  std::ranges::sort(jobs, std::greater(), [](const Job& job) {
    return std::tuple(job.walks_stack, job.size, job.index);
  });
  std::vector<uint64_t> sizes(part.count);
  std::vector<bool> is_ours(jobs.size());
  for (const Job& job : jobs) {
    const auto taker = job.walks_stack ? sizes.begin() : std::ranges::min_element(sizes);
    *taker += job.size + (job.walks_stack ? size_of_walker : 0);
    is_ours[job.index] = taker - sizes.begin() == part.index;
  }
  return is_ours;
}

}  // namespace corescope
