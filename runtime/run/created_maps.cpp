#include "runtime/run/created_maps.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "frontend/program/hash_layout.h"
#include "frontend/program/kernel_maps.h"
#include "runtime/attach/libbpf_options.h"
#include "runtime/run/refusal.h"

namespace corescope {
namespace {

Descriptor create_map(const Program& program, const KernelMap& map) {
  const MapDefinition& definition = map.definition;
  auto options = libbpf_options<bpf_map_create_opts>();
  options.map_flags = definition.flags;
  Owned<btf, btf__free> types;
  if (definition.type == BPF_MAP_TYPE_TASK_STORAGE) {  // the kernel requires types for this kind
    types.reset(btf__new_empty());
    const int key = btf__add_int(types.get(), "int", sizeof(int), BTF_INT_SIGNED);
    options.btf_key_type_id = key;
    options.btf_value_type_id =
        btf__add_array(types.get(), key, key, definition.value_size / sizeof(int));
    const int result = btf__load_into_kernel(types.get());
    if (result != 0) throw explain_refused_map(program, map, -result);
    options.btf_fd = btf__fd(types.get());
  }
  Descriptor created(bpf_map_create(static_cast<bpf_map_type>(definition.type), map.name.c_str(),
                                    definition.key_size, definition.value_size,
                                    definition.max_entries, &options));
  if (!created) throw explain_refused_map(program, map, errno);
  return created;
}

}  // namespace

std::map<std::string, Descriptor> create_maps(const Program& program) {
  std::vector<KernelMap> wanted = kernel_maps(program);
  wanted.push_back(
      {shared_memory_name, {BPF_MAP_TYPE_ARRAY, 4, shared_size(program), 1, BPF_F_MMAPABLE}});
  std::map<std::string, Descriptor> maps;
  for (const KernelMap& map : wanted) maps[map.name] = create_map(program, map);
  return maps;
}

}  // namespace corescope
