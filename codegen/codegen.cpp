// The code generator's entry point: turns a Program into a BPF object file, or into text for --emit
// and --explain.
//
// It builds LLVM IR for the maps and the programs, and has LLVM translate that. Before and after
// the translation it measures each program against the kernel's limits, so that the user gets an
// error at the probe in the script instead of a verifier log.
//
// The limit that is easiest to reach is the 512-byte stack. A program that passes it is compiled
// again in "frugal" mode, which gives up some speed to use less stack.
#include "frontend/program/compiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "codegen/explain.h"
#include "codegen/frame.h"
#include "codegen/ir/backend.h"
#include "codegen/maps.h"
#include "codegen/programs.h"
#include "system/base/diagnostics.h"
#include "system/base/loadable_modules.h"

namespace corescope {
namespace {

constexpr uint32_t stack_limit = 512;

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
  check(footprint.call_depth, 8, "levels of nested calls in the kernel", "nest fewer loops");
  check(footprint.functions, 256, "functions in the kernel", "each loop takes one; use fewer");
  check(footprint.maps, 64, "maps in the kernel", "merge some, with one more key");
  check(footprint.stack_bytes, stack_limit, "bytes of the kernel's stack", "nest fewer loops");
}

// Returns nothing if a program needs too much stack and frugal mode has not been tried yet.
std::optional<std::string> try_compile(const Program& program, Emit emit, bool frugal) {
  Unit unit(program, frugal);
  define_maps(unit);
  std::vector<BpfProgram> programs = define_programs(unit);
  define_scratch_map(unit);
  unit.finish();

  Backend backend(unit.ir, frugal);
  for (const BpfProgram& each : programs) check_limits(each, backend.footprint(each.name));
  std::string result = backend.translate(emit);
  for (const BpfProgram& each : programs) {
    Footprint footprint = backend.footprint(each.name);
    if (footprint.stack_bytes > stack_limit && !frugal) return std::nullopt;
    check_limits(each, footprint);
  }
  return emit == Emit::explanation ? explain(program, programs, result) : result;
}

}  // namespace

CORESCOPE_EXPORT void corescope_compile(const Program& program, Emit emit, std::string& result) {
  std::optional<std::string> compiled = try_compile(program, emit, false);
  result = compiled ? std::move(*compiled) : *try_compile(program, emit, true);
}

}  // namespace corescope
