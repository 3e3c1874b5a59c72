// How a live run takes the outputs of kernel probes from the ring, and finishes them.
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "runtime/run/tracer.h"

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
