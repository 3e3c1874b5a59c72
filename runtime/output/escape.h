// Puts any text into JSON or XML. system/base/escape.h has the escapes of plain text.
#pragma once

#include <string>
#include <string_view>

#include "system/base/escape.h"

namespace corescope {

// Appends any bytes as a JSON string, with its quotes.
void append_json_string(std::string& out, std::string_view text);
std::string json_string(std::string_view text);
// Makes text that is already `escaped` safe as the content of an XML element.
std::string xml_text(std::string_view text);

}  // namespace corescope
