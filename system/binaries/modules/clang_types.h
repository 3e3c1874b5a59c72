// Clang's types as BTF, and small conveniences for its C interface.
#pragma once

#include <clang-c/Index.h>

#include <set>

#include "system/binaries/modules/btf_writer.h"

namespace corescope {

// What is declared in this file only has the size of the kernel's type of the same name.
constexpr const char* stand_in_file = "/corescope/stand_ins.h";

std::string take(CXString text);
std::string name_of(CXCursor cursor);
void visit_children(CXCursor parent, std::function<void(CXCursor)> visit);

// The script's own types, and those of its headers that are `wanted`.
std::string types_as_btf(CXTranslationUnit unit, const std::set<std::string>& wanted,
                         const btf* kernel);

}  // namespace corescope
