// Runs the checker over the script in rounds, until its types have converged (see inference.h).
// Only the last round's program and messages count.
#include "frontend/check/check.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/handlers.h"

namespace corescope {
namespace {

struct Round {
  Program program;
  CheckedBlocks blocks;
  Diagnostics diagnostics;
};

class Rounds {
 public:
  Rounds(const CheckEnvironment& environment, Diagnostics& diagnostics)
      : environment_(environment),
        diagnostics_(diagnostics),
        hooks_(environment, diagnostics),
        learned_(environment.settings) {
    for (const Ast* file : environment.definitions.files()) {
      for (const ast::Probe& probe : file->probes) hooks_.of(probe);
    }
  }

  Round converge(const LimitedFiles& limited) {
    Inference& inference = learned_.inference;
    for (;;) {
      Round round = run(limited, inference.needs_dropped_code());
      if (learned_.scope_facts.take_news()) {
        inference = Inference(environment_.settings.max_strlen);
        continue;
      }
      if (!inference.finish_round()) continue;
      // After a mistake, a name may lack its type because of it. Taking the name for an integer
      // would only add messages that follow from the first.
      if (round.diagnostics.failed() || diagnostics_.failed()) return round;
      if (inference.fall_back()) continue;
      // Checking dropped code leaves traces, such as counters that nothing reads.
      return inference.needs_dropped_code() ? run(limited, false) : std::move(round);
    }
  }

 private:
  Round run(const LimitedFiles& limited, bool checks_dropped_code) {
    Checker checker(environment_, learned_, checks_dropped_code);
    try {
      CheckedBlocks blocks = check_blocks(checker, hooks_, limited);
      return {std::move(checker.program), std::move(blocks), std::move(checker.diagnostics)};
    } catch (const FatalError&) {
      pass_on(checker.diagnostics, diagnostics_);
      throw;
    }
  }

  const CheckEnvironment& environment_;
  Diagnostics& diagnostics_;
  Hooks hooks_;
  Learned learned_;
};

void refuse_references(const Program& program) {
  for (const Handler& handler : program.handlers) {
    for_each_node(handler.body, [](const Node& node) {
      if (!is_reference(node)) return;
      throw Error(node.span, "variables and maps have no address to compute with or to keep",
                  "such a pointer can be put in one variable, and read with `*`");
    });
  }
}

}  // namespace

std::optional<CheckedScript> check(const ScriptFiles& files, const Settings& settings,
                                   const FunctionTable& builtins, const Invocation& as_given,
                                   Kernel& kernel, Diagnostics& diagnostics) {
  Invocation invocation = as_given;
  invocation.target.limits_probes |= settings.limit_to_command && invocation.target.is_child;
  const Definitions definitions(files, diagnostics);
  if (diagnostics.failed()) return std::nullopt;
  if (std::ranges::all_of(definitions.files(),
                          [](const Ast* file) { return file->probes.empty(); })) {
    throw Error(fmt::format("{} has no probes", definitions.script().source->name),
                R"(the shortest script is: begin { print("hello"); })");
  }
  CNames c_names(files, kernel);
  c_names.read(invocation);

  CheckEnvironment environment = {definitions, c_names, builtins, invocation, settings, kernel};
  const EventWiring events(
      standard_library(), definitions.files(),
      [&](const ast::Probe& probe) { return live_names(probe, environment); }, diagnostics);
  if (diagnostics.failed()) return std::nullopt;
  environment.events = &events;

  // The limit of -p is added only once the script is known not to do its own matching.
  Rounds rounds(environment, diagnostics);
  Round round = rounds.converge({});
  if (invocation.target.limits_probes && !round.blocks.to_limit.empty()) {
    round = rounds.converge(round.blocks.to_limit);
  }

  // A probe that could not be found has been reported, and the warnings of the rest can wait.
  if (diagnostics.failed() && !round.diagnostics.failed()) return std::nullopt;
  pass_on(round.diagnostics, diagnostics);
  if (diagnostics.failed()) return std::nullopt;
  Program& program = round.program;
  if (program.probe_count == 0 && kernel.runs_programs()) {
    throw Error("none of the script's probes is left to attach");
  }
  refuse_references(program);
  program.settings = settings;
  program.target = invocation.target;
  return CheckedScript{std::move(program), std::move(round.blocks.triggers)};
}

}  // namespace corescope
