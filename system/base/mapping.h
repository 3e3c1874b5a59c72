// A range of shared memory from mmap, which is unmapped when its owner is destroyed.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace corescope {

class Mapping {
 public:
  // Without a descriptor, the memory is fresh zeros that forked children share. Throws Error.
  explicit Mapping(size_t size, int descriptor = -1, size_t offset = 0, bool writable = true);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  char* data() const { return data_; }
  std::atomic_ref<uint64_t> word(size_t offset) const {
    return std::atomic_ref(*reinterpret_cast<uint64_t*>(data_ + offset));
  }

 private:
  char* data_;
  size_t size_;
};

}  // namespace corescope
