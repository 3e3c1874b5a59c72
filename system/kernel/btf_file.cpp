#include "system/kernel/btf_file.h"

#include <bpf/btf.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "system/base/owned.h"

namespace corescope {
namespace {

// While this lives, libbpf's copies of the file land in huge pages of the heap.
class HugeHeap {
 public:
  explicit HugeHeap(size_t bytes) : bytes_(bytes) {
    // These are the values that malloc reaches by itself once a large block has been freed.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    const Owned<void, free> block(memalign(getpagesize(), bytes));
    start_ = block.get();
    madvise(start_, bytes_, MADV_HUGEPAGE);
  }
  HugeHeap(const HugeHeap&) = delete;
  HugeHeap& operator=(const HugeHeap&) = delete;
  // Or the kernel would fill what we later give back.
  ~HugeHeap() { madvise(start_, bytes_, MADV_NOHUGEPAGE); }

 private:
  void* start_;
  size_t bytes_;
};

}  // namespace

btf* read_btf(const std::string& path, btf* base) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return nullptr;
  if (base != nullptr) return btf__parse_raw_split(path.c_str(), base);
  const HugeHeap heap(3 * status.st_size);
  // Since Linux 6.16 it can be mapped. A read gives only a page at a time.
  void* bytes = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (bytes == MAP_FAILED) return btf__parse_raw(path.c_str());
  btf* types = btf__new(bytes, status.st_size);
  munmap(bytes, status.st_size);
  return types;
}

}  // namespace corescope
