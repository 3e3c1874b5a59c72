// --test runs the `test:NAME` blocks of a script. The rest of corescope does not know such a probe,
// so the script is rewritten before it is checked. Each test becomes two `end` probes, which come
// before the script's own:
//
//   test:adds { return 1 + 1 != 2; }
//
//   end { warnf("%s", "adds"); }                              // a marker
//   end { $r = 1 + 1 != 2; if ($r) { errorf(...); } return; }
//
// A last marker, with an empty name, follows the last test. The report (test_report.h) takes all
// that happens between two markers for one test.
#pragma once

#include "frontend/program/settings.h"
#include "frontend/syntax/ast.h"

namespace corescope {

// Throws Error if the script has no test. Of its other probes only `begin` and `end` are kept,
// unless they are to run on a recording.
void turn_tests_into_probes(Ast& ast, bool has_recording);

// Whether a message from this place is a marker.
bool is_test_marker(Span place);

}  // namespace corescope
