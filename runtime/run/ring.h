// Reads the BPF ring buffer. libbpf has a reader too, but it has three drawbacks. It maps the ring
// twice, which doubles the resident memory. It cannot leave an item in the ring for later. And it
// publishes its position after every item, which takes that cache line away from the probes each
// time.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "runtime/maps/shared_memory.h"

namespace corescope {

class Ring {
 public:
  // Is given all the outputs of one firing. If it returns false, they stay in the ring and the
  // draining ends.
  using Consume = std::function<bool(std::string_view outputs)>;

  Ring(int descriptor, size_t size);

  // Consumes items until the ring is empty or about `budget` bytes have been taken. It gives true
  // if it stopped because of the budget.
  bool drain(size_t budget, const Consume& consume);
  size_t unread() const;
  // A large firing is sent as several items, which are held back until the last one comes. At the
  // end of the run, this delivers the firings whose last item was lost to a full ring.
  void flush(const Consume& consume);

 private:
  bool deliver(std::string_view item, const Consume& consume);

  size_t size_;
  size_t page_;
  Mapping consumer_;  // our position
  Mapping producer_;  // a page with the probes' position, then the data
  std::string unwrapped_;
  std::unordered_map<uint32_t, std::string> held_back_;  // by stream
};

}  // namespace corescope
