#include "frontend/lower/front_end.h"

#include "frontend/advice/comparisons.h"
#include "frontend/builtins/builtins.h"
#include "frontend/check/check.h"
#include "frontend/check/options.h"
#include "frontend/lower/lower.h"

namespace corescope {

std::optional<Program> make_program(const Ast& ast, const Invocation& invocation, Kernel& kernel,
                                    Diagnostics& diagnostics) {
  try {
    std::optional<CheckedScript> script =
        check(ast, builtin_functions(), invocation, kernel, diagnostics);
    if (!script) return std::nullopt;
    advise_on_strings(script->program, diagnostics);
    Program program = lower(std::move(*script), invocation, kernel, diagnostics);
    if (!diagnostics.failed()) return program;
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    diagnostics.error(error);
  }
  return std::nullopt;
}

std::vector<ScriptOption> script_options(const Ast& ast, Kernel& kernel) {
  return list_options(ast, builtin_functions(), kernel);
}

}  // namespace corescope
