// Checks a script in rounds, until its types stand, and hands the result to placement.
#include "frontend/check/check.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/functions.h"
#include "frontend/check/hooks.h"
#include "frontend/check/settings.h"
#include "frontend/lower/lower.h"

namespace corescope {
namespace {

// With up to this many hooks, each gets a handler of its own in which `probe` is a constant.
constexpr size_t few_hooks = 8;

// Before Linux 6.6, a jump reaches only over 32,767 instructions.
constexpr size_t most_dispatched_cases = 64;

class Round {
 public:
  Round(const Surroundings& around, Hooks& hooks, Inference& inference)
      : around_(around),
        hooks_(hooks),
        inference_(inference),
        checker_(around, inference, program, diagnostics) {}

  void run() {
    const std::vector<const Ast*>& files = around_.definitions.files();
    std::vector<uint32_t> setup;
    for (const Ast* file : files) add_file(*file, setup, own_);
    // A file of stdlib/ brings its globals and probes along when one of its maps is used.
    for (std::set<const Ast*> done; done.size() < checker_.library_files_used.size();) {
      for (const Ast* file : std::set(checker_.library_files_used)) {
        std::vector<uint32_t> earlier;
        if (done.insert(file).second) add_file(*file, earlier, library_);
        setup.insert(setup.begin(), earlier.begin(), earlier.end());
      }
    }
    checker_.finish_maps();
    if (!setup.empty()) {
      program.user_entries.push_back({hook::Setup{}, {{{hooks_.size()}, setup}}});
    }
    add_entries(library_, true);
    add_entries(own_, false);
    copy_hooks();
    if (!setup.empty()) program.hooks.push_back({.site = hook::Setup{}, .name = "global"});
  }

  Program program;
  Diagnostics diagnostics;

 private:
  using HandlersByHook = std::map<uint32_t, std::vector<uint32_t>>;

  void copy_hooks() {
    for (uint32_t i = program.hooks.size(); i < hooks_.size(); ++i)
      program.hooks.push_back(hooks_.at(i, inference_));
  }

  uint32_t add_handler(std::optional<Node> body, Span span) {
    program.handlers.push_back({std::move(body).value_or(build::nothing()), span});
    return program.handlers.size() - 1;
  }

  void add_file(const Ast& file, std::vector<uint32_t>& setup, HandlersByHook& handlers) {
    copy_hooks();
    for (const ast::MapDeclaration& map : file.maps) {
      if (map.is_global && map.value)
        setup.push_back(add_handler(checker_.initial_value(map), map.span));
    }
    for (const ast::Probe& probe : file.probes) add_probe(probe, handlers);
  }

  void add_probe(const ast::Probe& probe, HandlersByHook& handlers) {
    const Span span = probe.names.front().span;
    const bool is_library = &handlers == &library_;
    const std::vector<uint32_t>& indexes = hooks_.of(probe);
    if (!is_library) program.probe_count += indexes.size();
    if (indexes.empty() && inference_.sees_dropped_code()) {
      const Hook hook = hooks_.stand_in(probe, checker_);
      Firing firing = {.hook = &hook};
      checker_.handler(probe, firing);
    }
    std::map<std::pair<const Provider*, const HookKind*>, uint32_t> shared;
    for (const uint32_t index : indexes) {
      const Hook& hook = hooks_.at(index, inference_);
      if (const auto found = shared.find({hook.provider, &hook.kind()}); found != shared.end()) {
        handlers[index].push_back(found->second);
        continue;
      }
      Firing firing = {.index = index,
                       .hook = &hook,
                       .is_one_of_many = indexes.size() > few_hooks && hook.kind().runs_in_kernel(),
                       .is_library = is_library};
      const uint32_t handler = add_handler(checker_.handler(probe, firing), span);
      handlers[index].push_back(handler);
      if (!firing.is_specific) shared[{hook.provider, &hook.kind()}] = handler;
      if (firing.is_limited && hook.fires_for_others) {
        diagnostics.warning(
            {}, fmt::format(
                    "{} often fires in another task than the one it is about, and -p keeps only "
                    "the firings in the target; to see the rest, filter by its fields in place of "
                    "-p, or use is_target() in a script",
                    hook.name));
      }
    }
  }

  void add_entries(const HandlersByHook& handlers, bool is_library) {
    std::map<std::pair<const HookKind*, std::vector<uint32_t>>, std::pair<size_t, size_t>> cases;
    std::map<const HookKind*, size_t> dispatchers;
    for (const auto& [index, list] : handlers) {
      const Hook& hook = hooks_.at(index, inference_);
      const HookKind* kind = &hook.kind();
      const bool in_kernel = kind->runs_in_kernel() && !around_.invocation.replaying;
      std::vector<Entry>& entries = in_kernel ? program.kernel_entries : program.user_entries;
      if (const auto found = cases.find({kind, list});
          found != cases.end() && in_kernel && kind->sharing != HookSharing::none) {
        entries[found->second.first].cases[found->second.second].hooks.push_back(index);
        continue;
      }
      const bool is_dispatched = kind->sharing == HookSharing::system_call;
      size_t entry = entries.size();
      if (is_dispatched) {
        size_t& open = dispatchers.try_emplace(kind, entry).first->second;
        if (open < entry && entries[open].cases.size() == most_dispatched_cases) open = entry;
        entry = open;
      }
      if (entry == entries.size()) entries.push_back({.site = hook.site, .is_library = is_library});
      cases[{kind, list}] = {entry, entries[entry].cases.size()};
      entries[entry].cases.push_back({{index}, list});
    }
  }

  const Surroundings& around_;
  Hooks& hooks_;
  Inference& inference_;
  Checker checker_;
  HandlersByHook own_;
  HandlersByHook library_;
};

// Not for timers, which fire too rarely to be worth reading the kernel's types for.
std::optional<TaskFields> find_task_fields(const Program& program, Definitions& definitions) {
  const auto is_frequent = [](const Entry& entry) { return !entry.kind().interrupts; };
  if (!program.settings.fast_paths || std::ranges::none_of(program.kernel_entries, is_frequent)) {
    return std::nullopt;
  }
  const std::optional<Type> task = definitions.kernel_type("struct task_struct");
  if (!task) return std::nullopt;
  const auto offset = [&](const char* name) {
    return find_field(*task, name).value().bit_offset / 8;
  };
  return TaskFields{offset("pid"), offset("tgid"), offset("comm")};
}

void refuse_references(const Program& program) {
  for (const Handler& handler : program.handlers) {
    for_each_node(handler.body, [](const Node& node) {
      if (!is_reference(node)) return;
      throw Error(node.span, "variables and maps have no address to compute with or to keep",
                  "such a pointer can be put in one variable, and read with `*`");
    });
  }
}

void report(const Diagnostics& from, Diagnostics& to) {
  for (const Diagnostic& found : from.all()) {
    if (found.severity == Severity::error) {
      to.error(Error(found.span, found.message, found.help));
    } else {
      to.warning(found.span, found.message, found.help);
    }
  }
}

// Mistakes in dropped code are none, and only what it teaches is kept.
void learn_from_dropped_code(const Surroundings& around, Hooks& hooks, Inference& inference) {
  Inference wider = inference.with_dropped_code();
  try {
    do {
      Round(around, hooks, wider).run();
    } while (!wider.finish_round() && !wider.is_guessing());
  } catch (const Error&) {
    return;
  }
  inference.take_missing_types(wider);
}

std::optional<Program> check_in_rounds(const Surroundings& around, Diagnostics& diagnostics) {
  Hooks hooks(around, diagnostics);
  for (const Ast* file : around.definitions.files()) {
    for (const ast::Probe& probe : file->probes) hooks.of(probe);
  }
  Inference inference(around.settings.max_strlen);
  for (;;) {
    Round round(around, hooks, inference);
    try {
      round.run();
    } catch (const FatalError&) {
      report(round.diagnostics, diagnostics);
      throw;
    }
    const bool was_guessing = inference.is_guessing();
    const bool stands = inference.finish_round();
    const bool starts_guessing = inference.is_guessing() && !was_guessing;
    if (starts_guessing) learn_from_dropped_code(around, hooks, inference);
    // Guessing after a mistake would only add mistakes that follow from it.
    const bool is_stuck = starts_guessing && (round.diagnostics.failed() || diagnostics.failed());
    if (!stands && !is_stuck) continue;
    if (diagnostics.failed() && !round.diagnostics.failed()) return std::nullopt;
    report(round.diagnostics, diagnostics);
    if (diagnostics.failed()) return std::nullopt;
    return std::move(round.program);
  }
}

}  // namespace

std::optional<Program> check(const Ast& ast, const Invocation& invocation, Kernel& kernel,
                             Diagnostics& diagnostics) {
  try {
    const Settings settings = read_settings(ast, diagnostics);
    Definitions definitions(ast, invocation, kernel, diagnostics);
    if (diagnostics.failed()) return std::nullopt;
    if (std::ranges::all_of(definitions.files(),
                            [](const Ast* file) { return file->probes.empty(); })) {
      throw Error(fmt::format("{} has no probes", ast.source->name),
                  R"(the shortest script is: begin { print("hello"); })");
    }
    definitions.read_c(invocation);
    std::optional<Program> program =
        check_in_rounds({definitions, invocation, settings, kernel}, diagnostics);
    if (!program) return std::nullopt;
    if (program->probe_count == 0 && !invocation.replaying)
      throw Error("none of the script's probes is left to attach");
    refuse_references(*program);
    program->settings = settings;
    program->task_fields = find_task_fields(*program, definitions);
    program->target = invocation.target;
    program->possible_cpus = kernel.possible_cpus();
    program->stack_frames = kernel.stack_frames();
    program = place(std::move(*program), invocation, diagnostics);
    return diagnostics.failed() ? std::nullopt : std::move(program);
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    diagnostics.error(error);
    return std::nullopt;
  }
}

}  // namespace corescope
