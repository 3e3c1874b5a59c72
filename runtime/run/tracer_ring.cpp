// How a live run takes the outputs of kernel probes from the ring, and finishes them.
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "runtime/run/tracer.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

template <typename Visit>
void each_output(std::string_view outputs, const Evaluator& evaluator, Visit visit) {
  while (outputs.size() >= sizeof(OutputHeader)) {
    OutputHeader header{};
    std::memcpy(&header, outputs.data(), sizeof header);
    visit(header.output, outputs.data() + sizeof header);
    outputs.remove_prefix(sizeof header + evaluator.input_bytes(header.output));
  }
}

}  // namespace

// Sleeps until `deadline` at most. While the ring is quiet, its first output wakes us, so a lone
// line appears at once and an idle run never polls. But a wakeup costs the traced program far more
// than an output does. So while outputs keep coming we take naps, each twice as long as the last,
// and are woken from one only if the ring is an eighth full.
void Tracer::wait_for_outputs(uint64_t deadline) {
  constexpr uint64_t shortest_nap = millisecond;
  constexpr uint64_t longest_nap = 50 * millisecond;
  if (!ring_) return events_.wait(deadline);
  const std::atomic_ref<uint64_t> wake_at = memory_.control(&Control::wake_at);
  const uint64_t bytes = nap_ != 0 ? program_.ring_bytes / 8 : 1;
  // This is set before we look at the ring, or a probe could write in between and not wake us. One
  // that has already read the old value may still do so, so a new value is followed by one more
  // look.
  if (wake_at.exchange(bytes) != bytes || nap_ != 0) {
    deadline = std::min(deadline, now() + (nap_ != 0 ? nap_ : longest_nap));
  }
  events_.wait(ring_->unread() >= bytes ? 0 : deadline);
  nap_ = ring_->unread() != 0 ? std::clamp(2 * nap_, shortest_nap, longest_nap) : 0;
  if (nap_ != 0) wake_at = 0;
}

// Takes only what the ring holds now, so that a flood cannot starve timers and signals. The slices
// give room back to the probes as it goes.
void Tracer::drain() {
  if (!ring_ || is_draining_) return;
  const size_t slice = program_.ring_bytes / 16;
  const Ring::Consume consume = [this](std::string_view outputs) { return run_outputs(outputs); };
  is_draining_ = true;
  for (size_t left = ring_->unread(); left > 0; left -= std::min(left, slice)) {
    if (!ring_->drain(std::min(left, slice), consume)) break;
  }
  is_draining_ = false;
}

bool Tracer::run_outputs(std::string_view outputs) {
  const auto run = [&] {
    each_output(outputs, evaluator_, [&](uint32_t index, const char* inputs) {
      takers_[index] ? takers_[index](inputs) : evaluator_.run_output(index, inputs);
    });
  };
  std::vector<uint32_t> maps;
  if (outputs_need_maps_) {
    each_output(outputs, evaluator_, [&](uint32_t index, const char* /*inputs*/) {
      for (const uint32_t map : program_.outputs[index].maps) {
        if (std::ranges::find(maps, map) == maps.end()) maps.push_back(map);
      }
    });
  }
  if (maps.empty()) {
    run();
  } else if (is_waiting_) {
    return false;  // its flip must not fall inside another
  } else {
    with_maps(maps, run);
  }
  return true;
}

// `work` blocks in the kernel, so it gets a thread of its own if the ring could fill meanwhile.
void Tracer::drain_during(const std::function<void()>& work) {
  const Descriptor done(ring_ && !is_draining_ ? eventfd(0, EFD_CLOEXEC) : -1);
  if (!done) {
    work();
    return;
  }
  std::exception_ptr failure;
  {
    const std::jthread worker([&] {
      try {
        work();
      } catch (...) {
        failure = std::current_exception();
      }
      eventfd_write(done.get(), 1);
    });
    is_waiting_ = true;
    for (pollfd ready{.fd = done.get(), .events = POLLIN}; poll(&ready, 1, 1) <= 0;) drain();
    is_waiting_ = false;
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace corescope
