#include "system/kernel/btf_file.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "system/base/files.h"
#include "system/base/owned.h"

namespace corescope {

btf* read_btf(const std::string& path, btf* base) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw_if_out_of_descriptors("read " + path);
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return nullptr;
  // Since Linux 6.16 the file of vmlinux can be mapped. A read gives only a page at a time.
  void* bytes = base != nullptr
                    ? MAP_FAILED
                    : mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (bytes == MAP_FAILED) {
    btf* types = btf__parse_raw_split(path.c_str(), base);
    if (types == nullptr) throw_if_out_of_descriptors("read " + path);
    return types;
  }
  btf* types = btf__new(bytes, status.st_size);
  munmap(bytes, status.st_size);
  return types;
}

Error explain_missing_btf(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0) {
    return Error(
        "this kernel does not describe its types: it has no " + path,
        "use a kernel built with CONFIG_DEBUG_INFO_BTF, as those of all major distributions are");
  }
  // libbpf gives its reason only in its log, so the file is read once more to get that.
  static std::array<char, 256> logged;
  logged = {};
  const libbpf_print_fn_t before =
      libbpf_set_print([](libbpf_print_level, const char* format, va_list arguments) {
        return vsnprintf(logged.data(), logged.size(), format, arguments);
      });
  btf__free(btf__parse_raw(path.c_str()));
  const std::string reason = logged[0] != '\0' ? logged.data() : strerror(errno);
  libbpf_set_print(before);
  return Error(fmt::format("libbpf {} cannot read the kernel's types in {} ({})",
                           libbpf_version_string(), path, reason.substr(0, reason.find('\n'))),
               "a kernel that is newer than libbpf may use kinds of type that it does not know; "
               "install a newer libbpf");
}

}  // namespace corescope
