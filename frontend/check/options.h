// Converts between constants and text, such as the values of options on the command line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frontend/program/node.h"

namespace corescope {

// The text `given` as a constant of the default's type, or the default if `given` is null. Throws
// UsageError if the text is no such value; `flag` is what the message calls the option.
Node option_or_default(const std::string& flag, Node fallback, const std::string* given);

// A decimal or hexadecimal integer of 64 bits, with or without a minus.
std::optional<Node> integer_from_text(std::string_view text);
std::string constant_as_text(const Node& constant);

}  // namespace corescope
