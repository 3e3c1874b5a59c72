#include "runtime/live/rehearsal.h"

#include <algorithm>

#include "frontend/program/tree.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

// Takes out what would act beyond the copies. User space has the kernel update a shared map for it,
// through a service; here the evaluator does that service's work itself.
void make_harmless(const Program& program, Node& body) {
  for_each_node(body, [&](Node& node) {
    if (node.calls(Builtin::system) || node.calls(Builtin::usage) || node.calls(Builtin::notice)) {
      node = build::nothing();
    }
    const auto* request = node.as<op::Service>();
    if (request == nullptr || program.services[request->index].maps.empty()) return;
    Node update = program.services[request->index].body;
    for (Node& operand : update.operands) {
      if (const auto* input = operand.as<op::Input>()) operand = node.operands[input->index];
    }
    node = std::move(update);
  });
}

// A block that only clears maps or says goodbye is no report.
bool reads_a_map(const Node& node) {
  const auto* access = node.as<op::Map>();
  return (access != nullptr && !node.type.is(Kind::nothing) && access->op != MapOp::erase) ||
         (access != nullptr && access->op == MapOp::print) ||
         std::ranges::any_of(node.operands, reads_a_map);
}

}  // namespace

Rehearsal::Rehearsal(Runner& run) : run_(run) {
  const Program& program = run.program();
  for (const Entry& entry : program.user_entries) {
    if (!entry.is<hook::End>()) continue;
    for (const Case& one : entry.cases) {
      for (const uint32_t index : one.handlers) add_block(program.handlers[index], one.hooks[0]);
    }
  }
  // A script with a windowed map reports in an `interval`, and reading that map would cut its
  // windows short.
  const auto is_windowed = [&](uint32_t index) { return program.maps[index].has_windows(); };
  const auto is_report = [](const auto& block) { return reads_a_map(block.first.body); };
  if (std::ranges::any_of(maps_, is_windowed) || std::ranges::none_of(blocks_, is_report)) {
    blocks_.clear();
  }
}

void Rehearsal::add_block(Handler block, uint32_t hook) {
  make_harmless(run_.program(), block.body);
  for (const uint32_t index : maps_in(block.body)) {
    if (std::ranges::count(maps_, index) == 0) maps_.push_back(index);
  }
  blocks_.emplace_back(std::move(block), hook);
}

bool Rehearsal::is_due() { return !blocks_.empty() && now() >= pause_until_; }

void Rehearsal::perform() {
  const Program& program = run_.program();
  started_at_ = now();
  run_.with_maps(maps_, [&] {
    for (const uint32_t index : maps_) {
      copies_[index] = std::make_unique<LocalMap>(program.maps[index], run_);
      for (MapEntry& entry : run_.map(index).entries()) copies_[index]->merge(std::move(entry));
    }
    Evaluator evaluator(program, *this, run_.printer(), run_.printer().renderer().kernel());
    try {
      for (const auto& [block, hook] : blocks_) evaluator.run(block, hook);
    } catch (const Error& error) {
      run_.printer().message(Severity::error, {}, error.what());
    }
  });
  // The run serves no events meanwhile, so rehearsals get at most a fifth of its time.
  pause_until_ = now() + 4 * (now() - started_at_);
}

MapStore* Rehearsal::result(uint32_t index) {
  return copies_.contains(index) ? copies_.at(index).get() : nullptr;
}

bool Rehearsal::interrupted() { return now() - started_at_ > second; }

}  // namespace corescope
