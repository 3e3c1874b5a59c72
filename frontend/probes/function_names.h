// How a probe spells the name of a function in a binary.
//
// Compilers put nearly any character in a name: Go has `main.(*Cart).Add` and `net/http.Get`, and
// the name of a generic function can hold spaces, commas and quotes. A probe writes such a name in
// quotes, with `\xNN` for a byte that is special even there.
#pragma once

#include <string>
#include <string_view>

namespace corescope {

// For -l: the name as a script can write it. Most names stay as they are.
std::string function_in_probe(std::string_view name);
std::string path_in_probe(const std::string& path);

// The way back, for a part of a probe that has already lost its quotes.
std::string without_hex_escapes(std::string_view spelling);

// Whether the `$` at `position` of a probe, which a digit follows, belongs to a function's name and
// does not stand for a script's argument. That is so if it closes an escape of Rust's older
// mangling, as in `$GT$5price`. It is also so after a letter or a digit, as in `Outer$1`, unless
// the script has that argument.
bool is_dollar_of_name(std::string_view probe, size_t position, bool has_that_argument);

}  // namespace corescope
