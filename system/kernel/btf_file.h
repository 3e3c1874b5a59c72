// Reads the BTF that the kernel publishes, without the page faults that would double start-up time.
#pragma once

#include <string>

struct btf;

namespace corescope {

// Null if the file cannot be read. `base` is that of vmlinux, for a module's.
btf* read_btf(const std::string& path, btf* base);

}  // namespace corescope
