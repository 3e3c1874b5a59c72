// A typed program, such as one in the section "fentry/vfs_read", is loaded with the BTF id of its
// target. libbpf would read all of the kernel's types for that, once for each object file, which
// takes longer than verifying a small script. The checker has read them already, so this looks the
// id up there and hands it to libbpf.
#pragma once

#include <cstdint>
#include <string>

#include "system/kernel/kernel.h"

struct bpf_program;

namespace corescope {

// Takes these sections over from libbpf. Call it before any object is opened.
void handle_typed_sections();

// 0 if the section is not one of those, or its target is in a kernel module.
uint32_t find_typed_target(const std::string& section, Kernel& kernel);

// With an id of 0, libbpf searches the modules. Gives 0 or a negative errno.
int set_typed_target(bpf_program* code, uint32_t id);

}  // namespace corescope
