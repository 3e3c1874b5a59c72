#include "runtime/evaluate/evaluator.h"

#include "frontend/types/layout.h"

namespace corescope {

Evaluator::Evaluator(const Program& program, Host& host, Printer& printer, Kernel& kernel)
    : operations_(program, host, printer, kernel) {
  for (const Handoff& output : program.outputs) {
    std::vector<uint32_t>& offsets = input_offsets_.emplace_back(1, 0);
    for (const Type& input : output.inputs.elements()) {
      offsets.push_back(offsets.back() + layout_size(input));
    }
  }
}

const Routine& Evaluator::routine_of(const Node& body) {
  std::optional<Routine>& routine = routines_[reinterpret_cast<uintptr_t>(&body)];
  return routine ? *routine : routine.emplace(body, operations_);
}

void Evaluator::run(const Handler& handler, uint32_t hook) {
  const Routine& routine = routine_of(handler.body);
  operations_.start(hook, nullptr, nullptr);
  routine.run();
}

void Evaluator::run_output(uint32_t index, const char* inputs) {
  const Routine& routine = routine_of(operations_.program.outputs[index].body);
  operations_.start(0, inputs, input_offsets_[index].data());
  routine.run();
}

void Evaluator::print_maps() {
  operations_.reports.print_at_exit(std::bind_front(&Host::map, &operations_.host));
}

}  // namespace corescope
