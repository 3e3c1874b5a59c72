// libFuzzer's entry; CORESCOPE_FUZZ names the target. Any input may be refused with an Error, but
// none may crash or hang, point outside its text, or get a control byte into a message.
#include <algorithm>
#include <cstdlib>
#include <map>

#include "frontend/builtins/formats.h"
#include "frontend/driver/front_end.h"
#include "frontend/filters/filter.h"
#include "frontend/stap/parse.h"
#include "frontend/syntax/parse.h"

namespace corescope {
namespace {

void require(bool holds) {
  if (!holds) abort();
}

void inspect(Span span) {
  require(!span.source || (span.begin <= span.end && span.end <= span.source->text.size()));
}

void inspect(const Ast& ast) {
  ast::Exprs pending;
  for (const ast::Probe& probe : ast.probes) pending.push_back(probe.body);
  for (const ast::Function& function : ast.functions) pending.push_back(function.body);
  // Lowered trees share nodes, so they can be far larger than their text.
  for (size_t i = 0; i < pending.size() && i < 10000; ++i) {
    inspect(pending[i]->span);
    std::ranges::copy(ast::children(*pending[i]), back_inserter(pending));
  }
}

Ast read_stap(const Source& source, Diagnostics& diagnostics) {
  return parse_stap(source, {.arguments = {"7", "begin"}}, diagnostics);
}

// Scripts that name a file are left out, so that made-up paths are never opened.
void fuzz_checker(const Source& source, Diagnostics& diagnostics) {
  static const std::unique_ptr<Kernel> kernel = running_kernel();
  const bool is_stap = source.text.starts_with("probe") || source.text.starts_with("global");
  const Ast ast = is_stap ? read_stap(source, diagnostics) : parse(source, diagnostics);
  const auto names_file = [](const ast::Probe& probe) {
    return std::ranges::any_of(probe.names, [](const ast::ProbeName& name) {
      return name.text.empty() ||
             std::string_view("uU*\"$").find(name.text[0]) != std::string_view::npos;
    });
  };
  if (diagnostics.failed() || !ast.c_text.empty() || (!is_stap && !ast.imports.empty()) ||
      std::ranges::any_of(ast.probes, names_file)) {
    return;
  }
  require(make_program(ast, {}, *kernel, diagnostics).has_value() != diagnostics.failed());
}

using Fuzzer = void (*)(const Source&, Diagnostics&);
const std::map<std::string, Fuzzer> targets = {
    {"script", [](const Source& source, Diagnostics& found) { inspect(parse(source, found)); }},
    {"stap", [](const Source& source, Diagnostics& found) { inspect(read_stap(source, found)); }},
    {"filter",
     [](const Source& source, Diagnostics&) {
       inspect(parse_filter(source, {"pid", "comm", "filename"})->span);
     }},
    {"format",
     [](const Source& source, Diagnostics&) {
       const Format format =
           parse_format(std::string_view(source.text).substr(0, source.text.size() - 1));
       const Type types[] = {Type::int64(), Type::string(8, true), Type::floating(),
                             Type::buffer(8)};
       std::vector<Type> arguments;
       for (size_t i = 0; i < format.conversions.size(); ++i)
         arguments.push_back(types[(i + source.text.size()) % 4]);
       check_format(format, arguments);
     }},
    {"checker", fuzz_checker},
};

}  // namespace
}  // namespace corescope

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace corescope;
  static const Fuzzer target = targets.at(getenv("CORESCOPE_FUZZ"));
  Source source;
  Diagnostics diagnostics;
  try {
    source = make_source("input", std::string(data, size));
    target(source, diagnostics);
  } catch (const Error& error) {
    diagnostics.error(error);
  }
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    inspect(diagnostic.span);
    require(render(diagnostic).find_first_of("\x1b\r\a\b") == std::string::npos);
  }
  return 0;
}
