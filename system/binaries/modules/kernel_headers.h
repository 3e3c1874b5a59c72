// What stands in for the kernel's own headers. Few machines have them, and BTF has every type and
// enum that they declare, so all that is missing is their macros.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

struct btf;

namespace corescope {

bool is_kernel_header(std::string_view path);

// The value of a macro that scripts often use, and that is the same in every supported kernel.
std::optional<int64_t> kernel_constant(const std::string& name, uint32_t page_size);

// C that includes the user-space headers which may define these constants of the kernel's. There
// are two texts, since the kernel's public headers clash with the C library's. The first text that
// defines a name is right: the C library has O_LARGEFILE too, but as 0.
std::vector<std::string> public_headers_for(const std::set<std::string>& names);

// C that declares `name` ("u32", "struct list_head", an enum's value) well enough to lay out a
// struct that mentions it. Empty if the kernel has no such thing.
std::string stand_in_for(const std::string& name, const btf* kernel, uint32_t page_size);

// Clang's arguments for the headers of this kernel release. Empty if they are not installed.
std::vector<std::string> kernel_header_arguments(const std::string& release);
std::string kernel_header_package(const std::string& release);

}  // namespace corescope
