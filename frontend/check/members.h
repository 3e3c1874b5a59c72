// Fields, elements and pointers. A part of something that is still in memory is loaded by itself,
// so
// `$task.se.vruntime` loads eight bytes, and not two whole structs.
#pragma once

#include "frontend/check/checker.h"

namespace corescope {

Node check_member(Checker& checker, const ast::Member& member);
Node check_index(Checker& checker, const ast::Index& index, const ast::Expr& site);
Node read_field(Checker& checker, Node record, const Field& field);
Node dereference(Checker& checker, Node pointer);

// A value as a script sees it: a char array is a string, and count() and its like are numbers.
Node readable(Checker& checker, Node value);
// Undoes that for a char array, where the script wants its bytes or its address.
Node as_memory(Node value);

// What a pointer leads to. A struct that was only declared is looked up by its name.
Type pointee(Checker& checker, const Type& pointer);
// Both throw an Error at `span` if there is no such field. That of a tuple may be a number.
Field field_named(Checker& checker, const Type& record, const std::string& name, Span span);
uint32_t tuple_index(const Type& tuple, const std::string& name, Span span);

}  // namespace corescope
