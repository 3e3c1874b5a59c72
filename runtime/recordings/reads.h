// The names of what a script reads, on which the recorder and the player must agree.
//
// A *read* is an expression whose value comes from the traced machine, such as `ustack`,
// `curtask.prio` or `str(args.filename)`. The recorder saves its value under its own code, in a
// standard spelling, and the player looks it up by that name. So a recording needs neither the
// kernel's types nor the programs that were traced.
//
// A read that uses no variable and no map is *closed*: it means the same in any script. An open
// one, such as `str(@path[tid])`, does not. Its name therefore ends in a checksum of the block that
// it is in, and only that very block finds it again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/check/checker.h"

namespace corescope::recording {

struct Spelling {
  std::string text;
  bool is_closed = true;
};

Spelling spelling_of(Checker& checker, const ast::Expr& expr);

// Whether an expression of this form can be a read. A call of the script's own function cannot,
// since the reads are inside it.
bool may_be_read(Checker& checker, const ast::Expr& expr);

// The name of the field for a read in `block`.
std::string field_name(const Spelling& read, const ast::Probe& block);
// The block of a script's own event runs inside the probe that fires it, and its reads belong to
// that probe too. There, this name keeps the event's `args` apart from the probe's.
std::string name_in_firer(const std::string& name, const std::string& event);

// A large C struct is not stored, but each field that the script takes out of its copy is. A field
// with this name says so, and lets the player put a stand-in where the script keeps the copy.
std::string name_of_struct(const std::string& name);
// A field with this name says that the code only acts on the traced machine, as `signal(9)` does.
// The player skips it.
std::string name_of_action(const std::string& name);

// The parts of `a && b && c`.
std::vector<const ast::Expr*> conditions_of(const ast::Expr& predicate);

// Whether the recorded machine may have decided this constant. The others come from the script, its
// target or its probe, and the player works them out afresh.
bool is_about_machine(const Spelling& constant);

// How much a piece of checked code depends on the traced machine.
enum class Dependence {
  none,
  loose,  // as `nsecs` and `ksym(x)` do: the recorded value is exact, but a player has another way
  strict,
};
// The nodes for which `is_settled` holds are not looked into.
Dependence dependence_of(Checker& checker, const Node& node, bool (*is_settled)(const Node&));

// A checksum of the script's files and of its options, by which a player knows that it runs the
// script that made the recording.
std::string script_digest(Checker& checker);

}  // namespace corescope::recording
