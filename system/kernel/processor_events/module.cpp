// The names of each processor's own events. This is a module because libpfm4's tables take
// megabytes, and few scripts name such an event.
#include <perfmon/pfmlib_perf_event.h>

#include "system/base/loadable_modules.h"
#include "system/kernel/perf_event.h"

CORESCOPE_EXPORT bool encode_processor_event(const char* name, corescope::PerfEvent* event) {
  perf_event_attr attributes{};
  pfm_perf_encode_arg_t request{.attr = &attributes, .size = sizeof request};
  if (pfm_initialize() != PFM_SUCCESS ||
      pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request) !=
          PFM_SUCCESS) {
    return false;
  }
  *event = {attributes.type,
            attributes.config,
            attributes.config1,
            attributes.config2,
            attributes.exclude_user != 0,
            attributes.exclude_kernel != 0};
  return true;
}
