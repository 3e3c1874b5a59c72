#include "runtime/run/loaded_object.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include <array>
#include <cstdio>
#include <cstring>

#include "frontend/program/stack_walker.h"
#include "runtime/attach/attach.h"
#include "runtime/attach/libbpf_options.h"
#include "runtime/maps/shared_memory.h"
#include "runtime/run/compile.h"
#include "runtime/run/refusal.h"
#include "runtime/unwind/shared_maps.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

thread_local std::string libbpf_warnings;

int keep_warning(libbpf_print_level level, const char* format, va_list arguments) {
  if (level != LIBBPF_WARN) return 0;
  std::array<char, 512> line{};
  const int length = vsnprintf(line.data(), line.size(), format, arguments);
  libbpf_warnings += line.data();
  return length;
}

// Gives the 3 of "entry_3".
std::optional<size_t> number_of(const bpf_program* code, std::string_view prefix) {
  const std::string_view name = bpf_program__name(code);
  return name.starts_with(prefix) ? labelled_number<size_t>(name, prefix) : std::nullopt;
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

// The compilers are forked before any thread starts.
LoadedObject::LoadedObject(const Program& program, bool verbose,
                           const std::function<void()>& compiled)
    : program_(program),
      verbose_(verbose),
      entries_(program.kernel_entries.size()),
      services_(program.services.size()),
      compilers_(start_compiling(program)),
      parts_compiling_(compilers_.size()) {
  libbpf_set_print(keep_warning);
  // So many maps take long to create, and the code generator may refuse the script for them.
  if (kernel_maps(program).size() > most_maps_of_program) {
    for (ChildProcess& compiler : compilers_) compiler.result();
  }
  maps_ = create_maps(program);
  if (uses_walker(program)) load_walker();

  parts_.resize(compilers_.size());
  const auto load_part = [this, compiled](size_t index) {
    const std::string elf = compilers_[index].result();
    if (--parts_compiling_ == 0) compiled();
    parts_[index] = load(elf, std::bind_front(&LoadedObject::prepare_part, this));
  };
  for (size_t index = 0; index < parts_.size(); ++index) {
    loaders_.push_back(std::async(load_part, index));
  }
}

void LoadedObject::wait_until_loaded() {
  for (std::future<void>& loader : loaders_) loader.get();
  compilers_.clear();
}

// `prepare` gives 0 or a negative errno.
LoadedObject::Object LoadedObject::load(std::string_view elf,
                                        const std::function<int(bpf_object*)>& prepare) const {
  // libbpf asks for the log only after a refusal, so these pages are mostly never touched.
  const Mapping log(program_.settings.log_size);
  auto options = libbpf_options<bpf_object_open_opts>();
  options.object_name = "corescope";
  options.kernel_log_buf = log.data();
  options.kernel_log_size = program_.settings.log_size;
  Object object(bpf_object__open_mem(elf.data(), elf.size(), &options));
  int result = object ? prepare(object.get()) : -errno;
  if (result == 0) result = bpf_object__load(object.get());
  if (result == 0) return object;
  if (verbose_) fmt::print(stderr, "{}{}", log.data(), libbpf_warnings);
  throw explain_refusal(program_, -result, libbpf_warnings, log.data());
}

int LoadedObject::prepare_part(bpf_object* part) {
  bpf_program* code = nullptr;
  bpf_object__for_each_program(code, part) {
    if (const auto service = number_of(code, "service_")) services_.at(*service) = code;
    if (const auto entry = number_of(code, "entry_")) {
      entries_.at(*entry) = code;
      prepare_to_attach(code, program_.kernel_entries[*entry], program_);
    }
  }
  const auto share = [part](const char* name, int descriptor) {
    bpf_map* declared = bpf_object__find_map_by_name(part, name);
    return declared != nullptr ? bpf_map__reuse_fd(declared, descriptor) : 0;
  };
  for (const auto& [name, created] : maps_) {
    if (const int result = share(name.c_str(), created.get())) return result;
  }
  if (!walker_) return 0;
  bpf_map* map = nullptr;
  bpf_object__for_each_map(map, walker_.get()) {
    if (bpf_map__is_internal(map)) continue;
    if (const int result = share(bpf_map__name(map), bpf_map__fd(map))) return result;
  }
  return 0;
}

void LoadedObject::load_walker() {
  walker_ = load(for_kernel(walker_maps(), program_), [this](bpf_object* object) {
    bpf_map* nodes = bpf_object__find_map_by_name(object, "unwind_nodes");
    const uint64_t bytes = program_.settings.max_unwind_megabytes << 20;
    return bpf_map__set_max_entries(nodes, bytes / node_bytes);
  });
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
