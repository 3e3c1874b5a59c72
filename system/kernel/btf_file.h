// Reads the BTF that the kernel publishes in /sys/kernel/btf.
#pragma once

#include <string>

#include "system/base/diagnostics.h"

struct btf;

namespace corescope {

// Null if the file is missing or cannot be understood. For a module, `base` is the BTF of vmlinux.
btf* read_btf(const std::string& path, btf* base);

// Says why read_btf gave null for the file of vmlinux.
Error explain_missing_btf(const std::string& path);

}  // namespace corescope
