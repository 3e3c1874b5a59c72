// The names of signals, spelled as the kernel's headers spell them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace corescope {

// By number, such as "SIGKILL". That of 0 is empty, and real-time signals have none.
const std::vector<std::string>& signal_names();
std::optional<int> signal_number(std::string_view name);

}  // namespace corescope
