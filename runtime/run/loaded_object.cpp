#include "runtime/run/loaded_object.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "runtime/attach/attach.h"
#include "runtime/attach/libbpf_options.h"
#include "runtime/maps/shared_memory.h"
#include "runtime/run/refusal.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

std::string libbpf_warnings;

int keep_warning(libbpf_print_level level, const char* format, va_list arguments) {
  if (level != LIBBPF_WARN) return 0;
  std::array<char, 512> line{};
  const int length = vsnprintf(line.data(), line.size(), format, arguments);
  libbpf_warnings += line.data();
  return length;
}

std::vector<bpf_program*> find_programs(bpf_object* object, std::string_view prefix, size_t count) {
  std::vector<bpf_program*> found(count);
  bpf_program* code = nullptr;
  bpf_object__for_each_program(code, object) {
    const std::string name = bpf_program__name(code);
    if (name.starts_with(prefix)) found.at(labelled_number<size_t>(name, prefix).value()) = code;
  }
  return found;
}

}  // namespace

void require_privileges() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  syscall(SYS_capget, &header, sets.data());
  const auto has = [&](unsigned capability) {
    return (sets.at(CAP_TO_INDEX(capability)).effective & CAP_TO_MASK(capability)) != 0;
  };
  if (!has(CAP_SYS_ADMIN) && !(has(CAP_BPF) && has(CAP_PERFMON))) {
    throw Error("tracing the kernel needs root",
                "run it with sudo, or with the capabilities CAP_BPF and CAP_PERFMON; "
                "--replay FILE runs on a recording without them");
  }
}

void LoadedObject::close_object(bpf_object* object) { bpf_object__close(object); }

LoadedObject::LoadedObject(const Program& program, const std::string& elf, bool verbose) {
  libbpf_set_print(keep_warning);
  // libbpf asks for the log only after a refusal, so these pages are mostly never touched.
  const Mapping log(program.settings.log_size);
  auto options = libbpf_options<bpf_object_open_opts>();
  options.object_name = "corescope";
  options.kernel_log_buf = log.data();
  options.kernel_log_size = program.settings.log_size;
  const auto refuse = [&](int error) {
    if (verbose) fmt::print(stderr, "{}{}", log.data(), libbpf_warnings);
    return explain_refusal(program, error, libbpf_warnings, log.data());
  };
  object_.reset(bpf_object__open_mem(elf.data(), elf.size(), &options));
  if (!object_) throw refuse(errno);

  entries_ = find_programs(get(), "entry_", program.kernel_entries.size());
  services_ = find_programs(get(), "service_", program.services.size());
  for (size_t i = 0; i < entries_.size(); ++i) {
    prepare_to_attach(entries_[i], program.kernel_entries[i], program);
  }
  bpf_map* shared = bpf_object__find_map_by_name(get(), ".bss");
  if (shared == nullptr) throw refuse(ENOENT);
  bpf_map__set_map_flags(shared, BPF_F_MMAPABLE);
  if (const int result = bpf_object__load(get()); result != 0) throw refuse(-result);
  shared_memory_ = bpf_map__fd(shared);
}

int LoadedObject::map(const std::string& name) const {
  return bpf_object__find_map_fd_by_name(get(), name.c_str());
}

void LoadedObject::run_service(size_t index) const {
  auto options = libbpf_options<bpf_test_run_opts>();
  if (bpf_prog_test_run_opts(bpf_program__fd(services_[index]), &options) != 0) {
    throw Error(fmt::format("the kernel cannot run a program on demand: {}", strerror(errno)));
  }
}

uint64_t LoadedObject::skipped(size_t index) const {
  bpf_prog_info info{};
  uint32_t size = sizeof info;
  bpf_obj_get_info_by_fd(bpf_program__fd(entries_[index]), &info, &size);
  return info.recursion_misses;
}

// The kernel waits for running programs whenever a map of maps is updated.
ProgramBarrier::ProgramBarrier()
    : inner_(bpf_map_create(BPF_MAP_TYPE_ARRAY, "barrier", 4, 4, 1, nullptr)) {
  auto options = libbpf_options<bpf_map_create_opts>();
  options.inner_map_fd = static_cast<uint32_t>(inner_.get());
  if (inner_) {
    outer_ = Descriptor(bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, "barrier", 4, 4, 1, &options));
  }
  if (!outer_) throw cannot_load(errno);
}

void ProgramBarrier::wait() const {
  const uint32_t key = 0;
  const int inner = inner_.get();
  bpf_map_update_elem(outer_.get(), &key, &inner, BPF_ANY);
}

}  // namespace corescope
