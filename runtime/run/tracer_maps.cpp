// What a live run takes from the kernel: maps, the results of services, and the ring's outputs.
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <thread>

#include "frontend/program/hash_layout.h"
#include "frontend/program/kernel_maps.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "runtime/maps/kernel_map.h"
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

void Tracer::open_maps() {
  windows_.resize(maps_.size());
  dwells_.resize(maps_.size());
  for (size_t i = 0; i < maps_.size(); ++i) {
    const Map& map = program_.maps[i];
    // All that user space does to task storage is to clear it at the end, and that needs no work.
    if (map.storage == Storage::local || map.storage == Storage::task) continue;
    const auto open = [&](uint32_t generation) {
      KernelMapParts parts{.memory = &memory_,
                           .census_offset = census_offset(program_, i, generation),
                           .census_size = census_size(map, program_.possible_cpus),
                           .call_service = std::bind_front(&Tracer::call_service, this),
                           .announce_deletes = [this] { announce_deletes(); }};
      if (map.storage != Storage::mapped) {
        parts.descriptor = object_->map(map_name(i, map.is_hash() ? generation : 0));
      }
      if (map.sharded) parts.shards = object_->map(map_name(i) + "_shards");
      return kernel_map(map, generation, std::move(parts));
    };
    if (map.windowed) {
      auto window = std::make_unique<WindowedMap>(
          map, *this, WindowedMap::Generations{open(0), open(1)}, memory_);
      windows_[i] = window.get();
      maps_[i] = std::move(window);
    } else if (keeps_states(map.value)) {
      auto dwell = std::make_unique<DwellMap>(map, *this, open(0));
      dwells_[i] = dwell.get();
      maps_[i] = std::move(dwell);
    } else {
      maps_[i] = open(0);
    }
  }
  for (const Handoff& output : program_.outputs) {
    for (const uint32_t map : output.maps) {
      outputs_need_maps_ |= windows_[map] != nullptr || dwells_[map] != nullptr;
    }
  }
}

void Tracer::with_maps(const std::vector<uint32_t>& maps, const std::function<void()>& work) {
  std::vector<WindowedMap*> windows;
  std::vector<DwellMap*> dwells;
  for (const uint32_t map : maps) {
    if (windows_[map] != nullptr) windows.push_back(windows_[map]);
    if (dwells_[map] != nullptr) dwells.push_back(dwells_[map]);
  }

  for (WindowedMap* window : windows) window->flip();
  for (DwellMap* dwell : dwells) dwell->take_copy();
  // The clock stands at the instant of the copies, so that a dwell's times add up to `elapsed`.
  const uint64_t copied_at = dwells.empty() ? 0 : clock(CLOCK_BOOTTIME);
  if (!windows.empty() && probes_may_run_) drain_during([this] { barrier_->wait(); });
  for (WindowedMap* window : windows) window->collect();

  held_instant_ = copied_at;
  work();
  held_instant_ = 0;
}

void Tracer::announce_deletes() {
  if (memory_.control(&Control::user_deletes).exchange(1) == 0) barrier_->wait();
}

Value Tracer::call_service(uint32_t index, const Value& inputs) {
  const Handoff& service = program_.services[index];
  char* mailbox = memory_.data() + program_.mailbox_offset;
  encode(service.inputs, inputs, mailbox);
  object_->run_service(index);
  for (const uint32_t map : service.maps) {
    if (dwells_[map] != nullptr) dwells_[map]->forget_copy();
  }
  return service.body.type.is(Kind::nothing) ? Value() : decode(service.body.type, mailbox);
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
    each_output(outputs, evaluator_,
                [&](uint32_t index, const char* inputs) { evaluator_.run_output(index, inputs); });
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
