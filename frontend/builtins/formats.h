// Checks the arguments of printf() and its like against their format.
#pragma once

#include <vector>

#include "frontend/syntax/format.h"
#include "frontend/types/type.h"

namespace corescope {

// Throws an Error that has no place in the script, which the caller must add.
void check_format(const Format& format, const std::vector<Type>& arguments);

}  // namespace corescope
