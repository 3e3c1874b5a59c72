#include "system/binaries/modules/kernel_headers.h"
#include "system/base/signal_names.h"

#include <bpf/btf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/if_ether.h>
#include <net/if.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>

#include "system/arch/processor.h"
#include "system/base/files.h"

namespace corescope {
namespace {

struct Constant {
  std::string_view name;
  int64_t value;
};

// The C library has the kernel's value for these.
#define SHARED(name) {#name, name}

// clang-format off
constexpr Constant constants[] = {
    {"TASK_RUNNING", 0}, {"TASK_INTERRUPTIBLE", 1}, {"TASK_UNINTERRUPTIBLE", 2},
    {"__TASK_STOPPED", 4}, {"__TASK_TRACED", 8}, {"EXIT_DEAD", 0x10}, {"EXIT_ZOMBIE", 0x20},
    {"TASK_PARKED", 0x40}, {"TASK_DEAD", 0x80}, {"TASK_WAKEKILL", 0x100}, {"TASK_WAKING", 0x200},
    {"TASK_NOLOAD", 0x400}, {"TASK_NEW", 0x800}, {"TASK_NORMAL", 3}, {"TASK_KILLABLE", 0x102},
    {"TASK_STOPPED", 0x104}, {"TASK_IDLE", 0x402}, {"TASK_REPORT", 0x7f},
    {"TASK_REPORT_IDLE", 0x80}, {"TASK_REPORT_MAX", 0x100}, {"TASK_COMM_LEN", 16},
    {"PF_IDLE", 2}, {"PF_EXITING", 4}, {"PF_IO_WORKER", 0x10}, {"PF_WQ_WORKER", 0x20},
    {"PF_FORKNOEXEC", 0x40}, {"PF_MEMALLOC", 0x800}, {"PF_KSWAPD", 0x20000},
    {"PF_KTHREAD", 0x200000}, {"MAX_RT_PRIO", 100}, {"DEFAULT_PRIO", 120}, {"MAX_PRIO", 140},

    {"MSEC_PER_SEC", 1000}, {"USEC_PER_MSEC", 1000}, {"NSEC_PER_USEC", 1000},
    {"USEC_PER_SEC", 1000000}, {"NSEC_PER_MSEC", 1000000}, {"NSEC_PER_SEC", 1000000000},
    {"BITS_PER_LONG", 64}, {"MAX_ERRNO", 4095}, {"ERESTARTSYS", 512}, {"ERESTARTNOINTR", 513},
    {"ERESTARTNOHAND", 514}, {"ERESTART_RESTARTBLOCK", 516}, {"ENOTSUPP", 524}, {"NULL", 0},
    {"VM_READ", 1}, {"VM_WRITE", 2}, {"VM_EXEC", 4}, {"VM_SHARED", 8},

    {"MINORBITS", 20}, {"MINORMASK", 0xfffff}, {"SECTOR_SHIFT", 9}, {"SECTOR_SIZE", 512},
    {"DISK_NAME_LEN", 32}, {"BDEVNAME_SIZE", 32}, {"REQ_OP_BITS", 8}, {"REQ_OP_MASK", 0xff},
    {"READ", 0}, {"WRITE", 1}, {"FMODE_READ", 1}, {"FMODE_WRITE", 2}, {"FMODE_EXEC", 0x20},
    {"MAY_EXEC", 1}, {"MAY_WRITE", 2}, {"MAY_READ", 4}, {"MAY_APPEND", 8},
    SHARED(S_IFMT), SHARED(S_IFSOCK), SHARED(S_IFLNK), SHARED(S_IFREG), SHARED(S_IFBLK),
    SHARED(S_IFDIR), SHARED(S_IFCHR), SHARED(S_IFIFO), SHARED(S_ISUID), SHARED(S_ISGID),
    SHARED(O_RDONLY), SHARED(O_WRONLY), SHARED(O_RDWR), SHARED(O_CREAT), SHARED(O_EXCL),
    SHARED(O_TRUNC), SHARED(O_APPEND), SHARED(O_NONBLOCK), SHARED(O_DSYNC), SHARED(O_SYNC),
    SHARED(O_DIRECT), SHARED(O_DIRECTORY), SHARED(O_CLOEXEC), SHARED(O_PATH), SHARED(AT_FDCWD),
    SHARED(PATH_MAX), SHARED(NAME_MAX),

    SHARED(AF_UNSPEC), SHARED(AF_UNIX), SHARED(AF_LOCAL), SHARED(AF_INET), SHARED(AF_INET6),
    SHARED(AF_NETLINK), SHARED(AF_PACKET), SHARED(AF_BLUETOOTH), SHARED(AF_VSOCK), SHARED(AF_XDP),
    SHARED(PF_UNIX), SHARED(PF_INET), SHARED(PF_INET6), SHARED(SOL_SOCKET), SHARED(MSG_OOB),
    SHARED(MSG_PEEK), SHARED(MSG_TRUNC), SHARED(MSG_DONTWAIT), SHARED(MSG_WAITALL),
    SHARED(MSG_MORE), SHARED(IFNAMSIZ), SHARED(ETH_ALEN), SHARED(ETH_HLEN), SHARED(ETH_P_IP),
    SHARED(ETH_P_ARP), SHARED(ETH_P_IPV6), {"SOL_IP", 0}, {"SOL_TCP", 6}, {"SOL_UDP", 17},
    {"TCPHDR_FIN", 1}, {"TCPHDR_SYN", 2}, {"TCPHDR_RST", 4}, {"TCPHDR_PSH", 8},
    {"TCPHDR_ACK", 0x10}, {"TCPHDR_URG", 0x20}, {"TCPHDR_ECE", 0x40}, {"TCPHDR_CWR", 0x80},
};
// clang-format on

std::optional<int64_t> enumerator(const std::string& name, const btf* kernel) {
  for (uint32_t id = 1; id < btf__type_cnt(kernel); ++id) {
    const btf_type* type = btf__type_by_id(kernel, id);
    for (int index = 0; btf_is_enum(type) && index < btf_vlen(type); ++index) {
      const auto& value = btf_enum(type)[index];
      if (name != btf__name_by_offset(kernel, value.name_off)) continue;
      return btf_kflag(type) ? int64_t{value.val} : static_cast<uint32_t>(value.val);
    }
  }
  return std::nullopt;
}

// Whether the header has `#define NAME` for one of the names. A false match does no harm.
bool defines_any(std::string_view header, const std::set<std::string>& names) {
  constexpr std::string_view directive = "define";
  for (size_t at = 0; (at = header.find(directive, at)) != std::string_view::npos;) {
    at = header.find_first_not_of(" \t", at + directive.size());
    if (at == std::string_view::npos) break;
    const size_t end = header.find_first_of(" \t\n(", at);
    if (names.contains(std::string(header.substr(at, end - at)))) return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> public_headers_for(const std::set<std::string>& names) {
  std::string of_kernel;
  // <asm/param.h> is left out, because its HZ is not the kernel's.
  for (const char* name :
       {"fcntl", "ioctls", "mman", "poll", "resource", "siginfo", "signal", "socket", "unistd"}) {
    of_kernel += fmt::format("#include <asm/{}.h>\n", name);
  }
  for (const std::string& file : list_folder("/usr/include/linux")) {
    if (!file.ends_with(".h")) continue;
    if (defines_any(read_file("/usr/include/linux/" + file).value_or(""), names)) {
      of_kernel += fmt::format("#include <linux/{}>\n", file);
    }
  }
  // The kernel keeps these constants in its private headers, and the C library repeats them.
  std::string of_library;
  for (const char* name : {"dirent", "net/if_arp", "netinet/icmp6", "netinet/in", "netinet/ip",
                           "netinet/tcp", "sys/socket", "sys/stat"}) {
    of_library += fmt::format("#include <{}.h>\n", name);
  }
  return {of_kernel, of_library};
}

bool is_kernel_header(std::string_view path) {
  constexpr std::string_view folders[] = {"linux/", "net/",  "asm/",  "asm-generic/", "uapi/",
                                          "scsi/",  "drm/",  "rdma/", "crypto/",      "trace/",
                                          "sound/", "acpi/", "kvm/",  "xen/",         "vdso/"};
  // Scripts include <sys/socket.h> for AF_INET, which BTF lacks, and may run with no C library.
  return path == "sys/socket.h" || path == "vmlinux.h" ||
         std::ranges::any_of(folders, [&](auto folder) { return path.starts_with(folder); });
}

std::optional<int64_t> kernel_constant(const std::string& name, uint32_t page_size) {
  for (const Constant& constant : constants) {
    if (constant.name == name) return constant.value;
  }
  if (name == "PAGE_SIZE") return page_size;
  if (name == "PAGE_SHIFT") return __builtin_ctz(page_size);
  for (int number = 1; number < 256; ++number) {
    const char* error = strerrorname_np(number);
    if (error != nullptr && name == error) return number;
  }
  return signal_number(name);
}

std::string stand_in_for(const std::string& name, const btf* kernel, uint32_t page_size) {
  std::optional<int64_t> value = kernel_constant(name, page_size);
  if (!value && kernel != nullptr) value = enumerator(name, kernel);
  if (value) return fmt::format("#define {} ({})\n", name, *value);
  if (kernel == nullptr) return "";

  const uint32_t kind = name.starts_with("struct ")  ? BTF_KIND_STRUCT
                        : name.starts_with("union ") ? BTF_KIND_UNION
                        : name.starts_with("enum ")  ? BTF_KIND_ENUM
                                                     : BTF_KIND_TYPEDEF;
  const std::string tag = name.substr(name.find(' ') + 1);
  const int id = btf__find_by_name_kind(kernel, tag.c_str(), kind);
  if (id <= 0) return "";
  const int64_t size = btf__resolve_size(kernel, id);
  if (size < 0) return fmt::format("typedef void {};\n", name);
  if (kind == BTF_KIND_ENUM) {
    return fmt::format("{} : __UINT{}_TYPE__ {{ stand_in_{} }};\n", name, size * 8, tag);
  }
  const btf_type* type = btf__type_by_id(kernel, btf__resolve_type(kernel, id));
  if (btf_is_int(type)) {  // which a bitfield needs
    return fmt::format("typedef {} {};\n", btf__name_by_offset(kernel, type->name_off), name);
  }
  const std::string body = fmt::format("{{ _Alignas({}) char bytes[{}]; }}",
                                       std::max(1, btf__align_of(kernel, id)), size);
  return kind == BTF_KIND_TYPEDEF ? fmt::format("typedef struct {} {};\n", body, name)
                                  : fmt::format("{} {};\n", name, body);
}

std::vector<std::string> kernel_header_arguments(const std::string& release) {
  const std::string architecture = fmt::format("/arch/{}", native_processor.kernel_name);
  const std::string folder = "/lib/modules/" + release;
  if (access((folder + "/build/include").c_str(), R_OK) != 0) return {};
  std::vector<std::string> arguments = {"-nostdlibinc", "-D__KERNEL__", "-DKBUILD_MODNAME=\"\"",
                                        "-include", "linux/kconfig.h"};
  // Distributions keep what all their kernels share in `source`, and the rest in `build`.
  for (const char* kind : {"", "/generated", "/uapi", "/generated/uapi"}) {
    for (const char* tree : {"/source", "/build"}) {
      arguments.push_back(fmt::format("-I{}{}{}/include{}", folder, tree, architecture, kind));
      arguments.push_back(fmt::format("-I{}{}/include{}", folder, tree, kind));
    }
  }
  return arguments;
}

std::string kernel_header_package(const std::string& release) { return "linux-headers-" + release; }

}  // namespace corescope
