#include "frontend/driver/front_end.h"

#include "frontend/advice/comparisons.h"
#include "frontend/builtins/builtins.h"
#include "frontend/check/check.h"
#include "frontend/config/config.h"
#include "frontend/interposer/interposer.h"
#include "frontend/lower/lower.h"

namespace corescope {

std::optional<Program> make_program(const Ast& ast, const Invocation& invocation, Kernel& kernel,
                                    Diagnostics& diagnostics) {
  try {
    const Settings settings = read_settings(ast, diagnostics);
    const ScriptFiles files = load_files(ast, invocation, diagnostics);
    std::optional<CheckedScript> script =
        check(files, settings, builtin_functions(), invocation, kernel, diagnostics);
    Interposer& interposer = Interposer::or_none(invocation.interposer);
    if (!script) {
      if (const std::optional<Error> cause = interposer.cause_of_errors()) {
        diagnostics = {};
        diagnostics.error(*cause);
      }
      return std::nullopt;
    }
    interposer.finish(*script);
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

}  // namespace corescope
