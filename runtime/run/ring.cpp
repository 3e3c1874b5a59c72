#include "runtime/run/ring.h"

#include <linux/bpf.h>
#include <unistd.h>

#include <cstring>
#include <utility>

namespace corescope {

Ring::Ring(int descriptor, size_t size)
    : size_(size),
      page_(getpagesize()),
      consumer_(page_, descriptor),
      producer_(page_ + size, descriptor, page_, false) {}

size_t Ring::unread() const { return producer_.word(0) - consumer_.word(0); }

bool Ring::drain(size_t budget, const Consume& consume) {
  char* data = producer_.data() + page_;
  const uint64_t start = consumer_.word(0);
  const uint64_t end = producer_.word(0);
  uint64_t position = start;
  while (position < end && position - start < budget) {
    auto* header = reinterpret_cast<uint32_t*>(data + (position & (size_ - 1)));
    __builtin_prefetch(data + ((position + 1024) & (size_ - 1)));  // another CPU has written it
    const uint32_t flagged = std::atomic_ref(*header).load(std::memory_order_acquire);
    if ((flagged & BPF_RINGBUF_BUSY_BIT) != 0) break;
    const size_t length = flagged & ~uint32_t{BPF_RINGBUF_DISCARD_BIT};
    const size_t offset = (position + BPF_RINGBUF_HDR_SZ) & (size_ - 1);
    std::string_view item(data + offset, std::min(length, size_ - offset));
    if (item.size() < length) item = unwrapped_.assign(item).append(data, length - item.size());
    if (flagged == length && length >= sizeof(OutputHeader) && !deliver(item, consume)) break;
    position += (BPF_RINGBUF_HDR_SZ + length + 7) & ~size_t{7};
  }
  consumer_.word(0) = position;
  return position - start >= budget;
}

void Ring::flush(const Consume& consume) {
  for (const auto& [stream, outputs] : std::exchange(held_back_, {})) consume(outputs);
}

bool Ring::deliver(std::string_view item, const Consume& consume) {
  OutputHeader first{};
  std::memcpy(&first, item.data(), sizeof first);
  if (first.part == 0) return consume(item);

  const uint32_t stream = first.part >> 1;
  std::string& firing = held_back_[stream].append(item);
  if ((first.part & 1) != 0) return true;
  if (!consume(firing)) {
    firing.resize(firing.size() - item.size());
    return false;
  }
  held_back_.erase(stream);
  return true;
}

}  // namespace corescope
