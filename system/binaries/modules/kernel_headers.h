// What stands in for the kernel's own headers. Few machines have them, and BTF has every type and
// enum that they declare, so all that is missing is their macros.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct btf;

namespace corescope {

bool is_kernel_header(std::string_view path);

// The value of a macro that scripts often use, and that is the same in every supported kernel.
std::optional<int64_t> kernel_constant(const std::string& name, uint32_t page_size);

// C that declares `name` ("u32", "struct list_head", an enum's value) well enough to lay out a
// struct that mentions it. Empty if the kernel has no such thing.
std::string stand_in_for(const std::string& name, const btf* kernel, uint32_t page_size);

// Clang's arguments for the headers of this kernel release. Empty if they are not installed.
std::vector<std::string> kernel_header_arguments(const std::string& release);
std::string kernel_header_package(const std::string& release);

}  // namespace corescope
