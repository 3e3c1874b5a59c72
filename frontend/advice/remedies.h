// Names the remedy for a newcomer's mistake. The parser and the checker say what is wrong, and know
// nothing of the habits that people bring from C or the shell. These are recognised afterwards,
// from the message and the text around it:
//
//   int n = 0;      error: expected `;` before `n`
//                   help: a variable starts with `$` and needs no type: write `$n = ...`
#pragma once

#include "system/base/diagnostics.h"

namespace corescope {

// Gives the same message, with better help if the mistake is a known one. `is_from_shell` says that
// the script was a word of the command line, so that a shell may have changed it.
Diagnostic with_remedy(Diagnostic mistake, bool is_from_shell);

}  // namespace corescope
