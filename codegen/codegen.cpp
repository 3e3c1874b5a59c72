// The code generator's entry point: turns a Program into a BPF object file, or into text for --emit
// and --explain.
//
// It builds LLVM IR for the maps and the programs, and has LLVM translate that. Before and after
// the translation it measures each program against the kernel's limits, so that the user gets an
// error at the probe in the script instead of a verifier log.
//
// The limits that are easiest to reach are the 512-byte stack and the 8 levels of calls. A program
// that passes one is compiled again in "frugal" mode, which gives up some speed so that neither
// grows with the script: values live in the scratch area, and all loops share one function.
#include "frontend/program/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "codegen/explain.h"
#include "codegen/frame.h"
#include "codegen/ir/backend.h"
#include "codegen/programs.h"
#include "codegen/stacks.h"
#include "system/base/diagnostics.h"
#include "system/base/loadable_modules.h"

namespace corescope {
namespace {

constexpr uint32_t stack_limit = 512;
constexpr uint32_t call_depth_limit = 8;
constexpr uint32_t function_limit = 256;

bool needs_frugal_mode(const Footprint& footprint) {
  return footprint.deepest.stack_bytes > stack_limit ||
         footprint.deepest.depth > call_depth_limit || footprint.functions > function_limit;
}

void check_limits(const BpfProgram& program, const Footprint& footprint) {
  auto check = [&](uint64_t used, uint64_t limit, const char* what, const char* help) {
    if (used <= limit) return;
    throw Error(program.span,
                fmt::format("this probe needs {} {}, and the limit is {}", used, what, limit),
                help);
  };
  const char* shorten = "make it shorter, or use a loop in place of repeated statements";
  check(footprint.instructions, 250000, "instructions", shorten);
  check(footprint.branches, 8192, "branches in a row", shorten);
  check(footprint.functions, function_limit, "functions in the kernel",
        "each map that a probe deletes from takes a few; split the probe");
  check(footprint.maps, most_maps_of_program, "maps in the kernel",
        "merge some, with one more key");
  const char* split = "split it into several blocks, and please report this with the script";
  check(footprint.deepest.depth, call_depth_limit, "levels of nested calls in the kernel", split);
  check(footprint.deepest.stack_bytes, stack_limit, "bytes of the kernel's stack", split);
}

// Returns nothing if a program needs frugal mode, and that has not been tried yet.
std::optional<std::string> try_compile(const Program& program, const ObjectPart& part, Emit emit,
                                       bool frugal) {
  Unit unit(program, part, frugal);
  std::vector<BpfProgram> programs = define_programs(unit);
  define_scratch_map(unit);
  unit.finish();

  const std::vector<Library> libraries = called_walkers(unit);
  std::map<std::string, Footprint> externals;
  for (const Library& library : libraries) externals[library.function] = measure(library);

  Backend backend(unit.ir, frugal);
  const auto fits = [&](const BpfProgram& each) {
    const Footprint footprint = backend.footprint(each.name, externals);
    if (!frugal && needs_frugal_mode(footprint)) return false;
    check_limits(each, footprint);
    return true;
  };
  if (!std::ranges::all_of(programs, fits)) return std::nullopt;
  std::string result = backend.translate(emit);
  if (!std::ranges::all_of(programs, fits)) return std::nullopt;  // now the stack is known
  if (emit == Emit::object && !libraries.empty()) return link_libraries(result, libraries);
  return emit == Emit::explanation ? explain(program, programs, result) : result;
}

}  // namespace

CORESCOPE_EXPORT void corescope_compile(const Program& program, const ObjectPart& part, Emit emit,
                                        std::string& result) {
  std::optional<std::string> compiled = try_compile(program, part, emit, false);
  result = compiled ? std::move(*compiled) : *try_compile(program, part, emit, true);
}

}  // namespace corescope
