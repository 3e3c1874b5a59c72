// What checking reads and never changes from round to round.
#pragma once

#include "frontend/check/c_names.h"
#include "frontend/check/definitions.h"
#include "frontend/events/wiring.h"
#include "frontend/interposer/interposer.h"
#include "frontend/probes/providers.h"

namespace corescope {

class FunctionTable;

struct CheckEnvironment {
  const Definitions& definitions;
  CNames& c_names;
  const FunctionTable& builtins;
  const Invocation& invocation;
  const Settings& settings;
  Kernel& kernel;
  const EventWiring* events = nullptr;  // none while the wiring itself is being worked out

  Interposer& interposer() const { return Interposer::or_none(invocation.interposer); }
  ProbeEnvironment probes() const {
    return {kernel, invocation.target, settings, invocation.unsafe};
  }
};

}  // namespace corescope
