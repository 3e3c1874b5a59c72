// How a live run reaches the kernel's maps: directly, through windows, and by services.
#include <functional>

#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "runtime/maps/kernel_map.h"
#include "runtime/run/tracer.h"
#include "system/base/clock.h"
#include "system/base/overloaded.h"

namespace corescope {

void Tracer::open_maps() {
  windows_.resize(maps_.size());
  dwells_.resize(maps_.size());
  for (uint32_t i = 0; i < maps_.size(); ++i) {
    const Map& map = program_.maps[i];
    const auto open = [&](uint32_t generation) {
      const KernelMapParts parts{program_,
                                 i,
                                 generation,
                                 memory_,
                                 std::bind_front(&LoadedObject::map, object_),
                                 std::bind_front(&Tracer::call_service, this)};
      // All that user space does to task storage is to clear it at the end, and that needs no work.
      const Overloaded by_kind{[&](const storage::Local&) { return std::move(maps_[i]); },
                               [&](const storage::Task&) { return std::move(maps_[i]); },
                               [&](const auto& kind) { return kernel_map(kind, parts); }};
      return std::visit(by_kind, map.storage);
    };
    if (map.has_windows()) {
      auto window = std::make_unique<WindowedMap>(
          map, *this, WindowedMap::Generations{open(0), open(1)}, memory_);
      windows_[i] = window.get();
      maps_[i] = std::move(window);
    } else if (keeps_states(map.value) && !map.is_local()) {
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

}  // namespace corescope
