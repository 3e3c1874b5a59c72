// Two kinds of read cannot be stored as they are, and are stored as tuples:
//
//   A C struct   (tv_sec = 1, tv_nsec = 5)       which prints as the struct does
//   join(argv)   (("ls", "-l", ""), 2, false)    the words, their number, and whether more followed
#pragma once

#include <optional>

#include "frontend/check/checker.h"

namespace corescope::recording {

// The tuple for the struct in `variable`. A large struct has none, since a script that copies one
// rarely wants all of it. Nor has one with a field that cannot be stored.
std::optional<Node> struct_as_tuple(Checker& checker, const Node& variable);

// Whether this is the code of a call of `join`, which gathers the words and then prints them.
bool is_join(const Node& code);
// Takes the operands but the separator out of the statement that prints.
Node take_joined_words(Node& printing);
// The reverse. Throws Damaged if `words` is of another type than such a tuple.
Node print_joined_words(Program& program, Node words, Node separator);

}  // namespace corescope::recording
