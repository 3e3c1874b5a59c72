#include "runtime/unwind/kernel_layout.h"

#include <fmt/core.h>
#include <unistd.h>

#include <bit>
#include <map>
#include <tuple>

#include "frontend/types/btf_types.h"
#include "system/base/diagnostics.h"
#include "system/base/text.h"

namespace corescope {

KernelLayout kernel_layout(Kernel& kernel) {
  const std::shared_ptr<btf> types = kernel_types(kernel);
  std::map<std::string, std::optional<Type>> structs;  // each search reads through all the types
  // `path` is as in "mm_mt.ma_root".
  const auto find = [&](const std::string& name, std::string_view path) -> std::optional<uint32_t> {
    if (!structs.contains(name)) structs[name] = find_btf_type(types, "struct " + name);
    std::optional<Type> type = structs[name];
    uint32_t offset = 0;
    for (const std::string& member : split(path, '.')) {
      const std::optional<Field> field = type ? find_field(*type, member) : std::nullopt;
      if (!field) return std::nullopt;
      offset += field->bit_offset / 8;
      type = field->type;
    }
    return offset;
  };
  // A field that has been renamed has several `paths`.
  const auto offset = [&](const std::string& name, const auto&... paths) {
    for (const std::string_view path : {std::string_view(paths)...}) {
      if (const std::optional<uint32_t> found = find(name, path)) return *found;
    }
    throw Error(fmt::format("cannot unwind user stacks, since this kernel has no `{}` in struct {}",
                            std::get<0>(std::tie(paths...)), name),
                "`config = { unwinder = frame_pointers }` has the kernel walk them");
  };
  return {
      .task_mm = offset("task_struct", "mm"),
      .task_flags = offset("task_struct", "flags"),
      // A kernel without uprobes lacks this and what it leads to, and no walk needs them there.
      .task_utask = find("task_struct", "utask").value_or(0),
      .task_pid = offset("task_struct", "thread_pid"),
      .task_thread_pointer = offset("task_struct", thread_pointer_field),
      .pid_level = offset("pid", "level"),
      .pid_numbers = offset("pid", "numbers"),
      .mm_tree_root = offset("mm_struct", "mm_mt.ma_root"),
      .mm_start_code = offset("mm_struct", "start_code"),
      .mm_end_code = offset("mm_struct", "end_code"),
      .mm_program = offset("mm_struct", "exe_file"),
      .mm_start_stack = offset("mm_struct", "start_stack"),
      .mm_vdso = offset("mm_struct", "context.vdso"),
      .vma_start = offset("vm_area_struct", "vm_start"),
      .vma_end = offset("vm_area_struct", "vm_end"),
      .vma_flags = offset("vm_area_struct", "vm_flags", "flags"),
      .vma_ops = offset("vm_area_struct", "vm_ops"),
      .vma_file = offset("vm_area_struct", "vm_file"),
      .vma_page_offset = offset("vm_area_struct", "vm_pgoff"),
      .file_inode = offset("file", "f_inode"),
      .inode_file_system = offset("inode", "i_sb"),
      .inode_number = offset("inode", "i_ino"),
      .inode_generation = offset("inode", "i_generation"),
      .inode_size = offset("inode", "i_size"),
      .inode_modified_seconds =
          offset("inode", "i_mtime_sec", "__i_mtime.tv_sec", "i_mtime.tv_sec"),
      .inode_modified_nanoseconds =
          offset("inode", "i_mtime_nsec", "__i_mtime.tv_nsec", "i_mtime.tv_nsec"),
      .utask_probed_address = find("uprobe_task", "vaddr").value_or(0),
      .utask_copy_address = find("uprobe_task", "xol_vaddr").value_or(0),
      .utask_returns = find("uprobe_task", "return_instances").value_or(0),
      .return_stack = find("return_instance", "stack").value_or(0),
      .return_address = find("return_instance", "orig_ret_vaddr").value_or(0),
      .return_next = find("return_instance", "next").value_or(0),
      .page_shift = static_cast<uint32_t>(std::countr_zero<unsigned>(getpagesize())),
  };
}

}  // namespace corescope
