#include "runtime/run/typed_targets.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "runtime/attach/libbpf_options.h"
#include "system/binaries/btf_index.h"

namespace corescope {
namespace {

struct TypedSection {
  const char* prefix;
  bpf_attach_type attach_type;
  const char* type_prefix;  // in the kernel's BTF, the target's name follows this
  uint32_t type_kind;
};

constexpr std::array<TypedSection, 4> typed_sections{{
    {"tp_btf/", BPF_TRACE_RAW_TP, "btf_trace_", BTF_KIND_TYPEDEF},
    {"fentry/", BPF_TRACE_FENTRY, "", BTF_KIND_FUNC},
    {"fexit/", BPF_TRACE_FEXIT, "", BTF_KIND_FUNC},
    {"iter/", BPF_TRACE_ITER, "bpf_iter_", BTF_KIND_FUNC},
}};

const TypedSection* typed_section_of(std::string_view section) {
  const auto* found = std::ranges::find_if(
      typed_sections, [&](const TypedSection& one) { return section.starts_with(one.prefix); });
  return found != typed_sections.end() ? found : nullptr;
}

// libbpf leaves the kernel's types alone if a program's target is another BPF program. So the id
// travels in place of that program's descriptor, and is put right just before the load.
int restore_target(bpf_program* /*code*/, bpf_prog_load_opts* options, long /*cookie*/) {
  if (options->attach_prog_fd != 0) {
    options->attach_btf_id = std::exchange(options->attach_prog_fd, 0);
  }
  return 0;
}

int attach_typed(const bpf_program* code, long /*cookie*/, bpf_link** link) {
  *link = bpf_program__attach_trace(code);
  return *link != nullptr ? 0 : -errno;
}

}  // namespace

void handle_typed_sections() {
  auto options = libbpf_options<libbpf_prog_handler_opts>();
  options.prog_prepare_load_fn = restore_target;
  options.prog_attach_fn = attach_typed;
  for (const TypedSection& section : typed_sections) {
    libbpf_register_prog_handler(section.prefix, BPF_PROG_TYPE_TRACING, section.attach_type,
                                 &options);
  }
}

uint32_t find_typed_target(const std::string& section, Kernel& kernel) {
  const TypedSection* typed = typed_section_of(section);
  if (typed == nullptr) return 0;
  return find_btf_id(kernel.types(""), typed->type_prefix + section.substr(strlen(typed->prefix)),
                     typed->type_kind);
}

int set_typed_target(bpf_program* code, uint32_t id) {
  const char* section = bpf_program__section_name(code);
  const TypedSection* typed = typed_section_of(section);
  if (typed == nullptr) return 0;
  if (id != 0) return bpf_program__set_attach_target(code, static_cast<int>(id), nullptr);
  return bpf_program__set_attach_target(code, 0, section + strlen(typed->prefix));
}

}  // namespace corescope
