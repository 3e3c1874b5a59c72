// Explains why the kernel refused to attach a hook.
#pragma once

#include "frontend/program/hook.h"
#include "system/base/diagnostics.h"

namespace corescope {

// `error` is the errno of the refusal.
Error cannot_attach(const Hook& hook, int error);

}  // namespace corescope
