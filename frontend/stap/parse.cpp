// Reads a SystemTap script and the tapsets, resolves its probe points, and lowers it.
#include "frontend/stap/parse.h"

#include <unistd.h>

#include <ctime>

#include "frontend/stap/grammar.h"
#include "frontend/stap/lowering.h"
#include "stdlib/stdlib.h"

namespace corescope {
namespace {

void read(const Source& source, const StapOptions& options, stap::Script& script,
          Diagnostics& diagnostics) {
  syntax::Reader reader(stap::Parser::token::START_STAP,
                        stap::stap_tokens(source, options.arguments), diagnostics);
  reader.read_string = syntax::lenient_string_value;
  stap::Parser(script, reader).parse();
}

const stap::Script& tapsets(Diagnostics& diagnostics) {
  static const stap::Script all = [&] {
    stap::Script script;
    for (const auto& [path, text] : library_files()) {
      if (path.ends_with(".stp"))
        read(add_source("stdlib/" + std::string(path), std::string(text), true), {}, script,
             diagnostics);
    }
    return script;
  }();
  return all;
}

int64_t nanoseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

Ast parse_stap(const Source& source, const StapOptions& options, Diagnostics& diagnostics) {
  Ast ast{.source = &source, .doc = syntax::opening_comment(source)};
  const stap::Builder at{{&source, 0, 0}};
  ast.imports.push_back({at.span, "stap/support.cs"});
  ast.config.push_back({at.span, "print_maps_on_exit", at.make(ast::Boolean{false})});
  // BPF has no wall clock, so the tapsets add the time of the boot to the time since.
  ast.constants = {{at.span, "stap_boot_time",
                    at.integer(nanoseconds(CLOCK_REALTIME) - nanoseconds(CLOCK_BOOTTIME))},
                   {at.span, "stap_own_pid", at.integer(getpid())},
                   {at.span, "stap_page_size", at.integer(getpagesize())},
                   {at.span, "stap_jiffy", at.integer(stap::jiffy_nanoseconds())}};
  try {
    stap::Script script;
    read(source, options, script, diagnostics);
    const stap::Script& library = tapsets(diagnostics);
    if (diagnostics.failed()) return ast;
    script.probes.insert(script.probes.end(), library.probes.begin(), library.probes.end());
    script.functions.insert(script.functions.end(), library.functions.begin(),
                            library.functions.end());
    script.globals.insert(script.globals.end(), library.globals.begin(), library.globals.end());
    const std::vector<stap::Handler> handlers = stap::resolve_handlers(script, diagnostics);
    if (!diagnostics.failed()) stap::Lowering(script, options, diagnostics).lower(handlers, ast);
  } catch (const Error& error) {
    diagnostics.error(error);
  }
  return ast;
}

}  // namespace corescope
