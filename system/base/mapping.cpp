#include "system/base/mapping.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstring>

#include "system/base/diagnostics.h"

namespace corescope {

Mapping::Mapping(size_t size, int descriptor, size_t offset, bool writable)
    : data_(static_cast<char*>(mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0),
                                    MAP_SHARED | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor,
                                    static_cast<off_t>(offset)))),
      size_(size) {
  if (data_ == MAP_FAILED) {
    throw Error(fmt::format("cannot map {} bytes of memory: {}", size, strerror(errno)));
  }
}

Mapping::~Mapping() { munmap(data_, size_); }

}  // namespace corescope
