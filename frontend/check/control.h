// Blocks, branches, loops and jumps. A branch that a constant rules out is dropped without being
// checked, so it may name what this kernel lacks.
#pragma once

#include "frontend/check/checker.h"

namespace corescope {

Node check_block(Checker& checker, const ast::Block& block, bool is_used);
Node check_if(Checker& checker, const ast::If& branch, bool is_used);
Node check_while(Checker& checker, const ast::While& loop);
Node check_unroll(Checker& checker, const ast::Unroll& loop);
Node check_for(Checker& checker, const ast::For& loop);
Node check_jump(Checker& checker, const ast::Jump& jump);

// Checks the condition of a statement. If it has a mistake, that is reported, and the result is
// some condition that is not constant, so that the code under it is still checked.
Node check_guard(Checker& checker, const ast::Expr& condition);

}  // namespace corescope
