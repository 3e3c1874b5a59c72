// The loss report: what was lost, at which line of the script, and what to do about it.
#pragma once

#include "runtime/maps/shared_memory.h"
#include "runtime/output/printer.h"

namespace corescope {

// Makes one line of the report. `text` says what was lost and what to do about it. `span` may be
// empty.
LossRecord loss_record(std::string cause, Span span, uint64_t count, std::string_view text);

// Gives a record for each loss counter in the shared memory that is not zero.
std::vector<LossRecord> counted_losses(const Program& program, const SharedMemory& memory,
                                       uint64_t elapsed);

}  // namespace corescope
