// From a code address to its rule: the mapping that holds it, that file's table, and the row.
//
// The walker reads the kernel's own tree of a process's mappings. A copy that user space kept would
// be out of date just after each fork, exec and dlopen, and bpf_find_vma works only once in a probe
// that runs with interrupts off. The tree is read without its lock, so what is found is checked.
#pragma once

#include "runtime/unwind/walker/walk.h"

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, uint32_t);
  __type(value, struct WalkerShared);
} unwind_shared __weak SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, most_unwind_files);
  __type(key, struct FileIdentity);
  __type(value, struct FileTable);
} unwind_files __weak SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, most_unwind_rules);
  __type(key, uint32_t);
  __type(value, struct FrameRule);
} unwind_rules __weak SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_RINGBUF);
  __uint(max_entries, 1 << 20);
} unwind_notices __weak SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 1);  // the runtime raises this to what max_unwind_megabytes allows
  __type(key, uint32_t);
  __type(value, struct TableNode);
} unwind_nodes __weak SEC(".maps");

// The results of recent searches. Each is one word, so that no CPU sees half of another's: the
// table's id and the rule's number in 16 bits each, then the offset.
constexpr uint32_t cache_bits = 14;
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1 << cache_bits);
  __type(key, uint32_t);
  __type(value, uint64_t);
} unwind_cache __weak SEC(".maps");

static __always_inline struct WalkerShared* shared(void) {
  const uint32_t key = 0;
  return bpf_map_lookup_elem(&unwind_shared, &key);
}

// The mappings are in a maple tree (the kernel's lib/maple_tree.c). A node is its parent, its
// sorted pivots, and one more slot than pivots; slot n covers the addresses up to pivot n. The low
// byte of a pointer to a node holds the node's type.
static __always_inline uint64_t find_vma(uint64_t root, uint64_t address, uint64_t* pivots) {
  constexpr uint32_t node_size = 256;
  constexpr uint32_t leaf_type = 1;
  constexpr uint32_t type_with_gaps = 3;
  constexpr uint32_t most_levels = 8;
  uint64_t entry = root;
#pragma nounroll
  for (uint32_t level = 0; level < most_levels; ++level) {
    const uint64_t type = entry >> 3 & 15;
    const uint64_t first_pivot = (entry & -(uint64_t)node_size) + 8;
    const uint64_t count = type == type_with_gaps ? 9 : 15;
    if (bpf_probe_read_kernel(pivots, 8 * count, (void*)first_pivot)) return 0;
    uint64_t slot = 0;
#pragma nounroll
    while (slot < count && pivots[slot] < address && pivots[slot] != 0) ++slot;
    entry = kernel_word(first_pivot + 8 * (count + slot));
    if (type == leaf_type) return entry;
  }
  return 0;
}

static __always_inline void identify(const struct KernelLayout* layout, uint64_t file,
                                     struct FileIdentity* identity) {
  if (file == 0) {
    *identity = (struct FileIdentity){};
    return;
  }
  const uint64_t inode = kernel_word(file + layout->file_inode);
  identity->file_system = kernel_word(inode + layout->inode_file_system);
  identity->inode = kernel_word(inode + layout->inode_number);
  identity->size = kernel_word(inode + layout->inode_size);
  identity->modified_seconds = kernel_word(inode + layout->inode_modified_seconds);
  identity->modified_nanoseconds = kernel_word(inode + layout->inode_modified_nanoseconds);
  identity->generation = kernel_word(inode + layout->inode_generation);
}

static __always_inline void send_notice(struct Walk* walk, enum NoticeKind kind) {
  constexpr uint64_t upid_size = 16;  // a thread has a `struct upid` for each level of namespace
  const struct WalkerShared* state = shared();
  if (!state) return;
  struct FileNotice* notice = (struct FileNotice*)walk->buffer;
  const uint64_t pid = kernel_word(walk->task + walk->layout.task_pid);
  notice->kind = kind;
  notice->tid = kernel_word(pid + walk->layout.pid_numbers + state->pid_level * upid_size);
  notice->address = walk->pc;
  notice->file = walk->file;
  bpf_ringbuf_output(&unwind_notices, notice, sizeof *notice, 0);
}

// Sets `mapping` to the one that holds `pc`.
__weak __noinline int find_mapping(struct Walk* walk) {
  constexpr uint64_t vm_exec = 0x4;
  constexpr uint64_t vm_mayshare = 0x80;
  constexpr uint64_t vm_hugetlb = 0x400000;
  if (!walk) return 0;
  const struct KernelLayout* layout = &walk->layout;
  struct Mapping* mapping = &walk->mapping;
  *mapping = (struct Mapping){};
  const uint64_t root = kernel_word(walk->mm + layout->mm_tree_root);
  const uint64_t vma = find_vma(root, walk->pc, walk->buffer);
  if (vma == 0) return 0;
  const uint64_t flags = kernel_word(vma + layout->vma_flags);
  if (!(flags & vm_exec)) return 0;
  mapping->start = kernel_word(vma + layout->vma_start);
  mapping->end = kernel_word(vma + layout->vma_end);
  if (walk->pc < mapping->start || walk->pc >= mapping->end) return 0;

  // A loader maps files privately. Shared code is that of a JIT compiler which maps it twice.
  const bool is_anonymous = flags & vm_mayshare || kernel_word(vma + layout->vma_ops) == 0;
  uint64_t file = kernel_word(vma + layout->vma_file);
  uint64_t start_of_moved_code = 0;  // see runtime/symbols/moved_code.h
  if (is_anonymous || flags & vm_hugetlb) {
    const uint64_t start = kernel_word(walk->mm + layout->mm_start_code);
    if (walk->pc >= start && walk->pc < kernel_word(walk->mm + layout->mm_end_code)) {
      start_of_moved_code = start;
      file = kernel_word(walk->mm + layout->mm_program);
    } else if (is_anonymous) {
      mapping->kind = code_generated;
      return 0;
    }
  }
  mapping->origin = mapping->start;
  if (file != 0) {
    mapping->origin -= kernel_word(vma + layout->vma_page_offset) << layout->page_shift;
  } else if (mapping->start != kernel_word(walk->mm + layout->mm_vdso)) {
    mapping->kind = code_kernel;
    return 0;
  }
  identify(layout, file, &walk->file);
  // The stacks that are printed as addresses get no marks.
  if (file != 0 && walk->request.adds_interpreted) {
    mapping->mark = (uint64_t)((uint32_t)walk->file.inode % file_marks + 1) << file_mark_shift;
  }
  const struct FileIdentity key = walk->file;  // Linux 6.1 takes no key from a function's argument
  struct FileTable* table = bpf_map_lookup_elem(&unwind_files, &key);
  if (!table) {
    mapping->kind = code_late;
    send_notice(walk, notice_table_wanted);
    return 0;
  }
  mapping->kind = code_file;
  mapping->table = *table;
  if (start_of_moved_code != 0) mapping->origin = start_of_moved_code - table->code_offset;
  if (table->is_interpreter && walk->interpreter.kind == code_none) walk->interpreter = *mapping;
  if (table->has_warning) {
    table->has_warning = false;
    send_notice(walk, notice_warning_due);
  }
  return 0;
}

// The number in the last row that starts at or before `offset`. The search has no branches, which
// the processor would mispredict and the verifier would follow one by one.
static __always_inline uint32_t search_node(const struct TableNode* node, uint64_t offset) {
  constexpr uint64_t steps[] = {node_rows - 128, 64, 32, 16, 8, 4, 2, 1};
  uint64_t row = 0;
#pragma unroll
  for (uint32_t i = 0; i < sizeof steps / sizeof steps[0]; ++i) {
    uint64_t difference = node->rows[row + steps[i]].offset - offset - 1;
    asm volatile("%0 >>= 63" : "+r"(difference));  // 1 if that row starts at or before `offset`
    row += difference * steps[i];
  }
  return node->rows[row].number;
}

// Sets `rule` to that of `pc`, in the file of `mapping`.
__weak __noinline int find_rule(struct Walk* walk) {
  if (!walk) return 0;
  walk->rule.kind = frame_unknown;
  const struct FileTable* table = &walk->mapping.table;
  // A return address may be the first byte of the next function, if the call never returns.
  const uint64_t offset = walk->pc - walk->mapping.origin - !walk->is_interrupted;
  if (table->levels == 0 || offset >= UINT32_MAX) return 0;

  constexpr uint64_t rule_bits = 0xffffULL << 32;
  const uint64_t question = (uint64_t)table->id << 48 | offset;
  uint32_t number = question * 0x9e3779b97f4a7c15 >> (64 - cache_bits);
  volatile uint64_t* cached = bpf_map_lookup_elem(&unwind_cache, &number);
  if (!cached) return 0;
  const uint64_t answer = *cached;
  if ((answer & ~rule_bits) == question) {
    number = (answer & rule_bits) >> 32;
  } else {
    number = table->root;
#pragma nounroll
    for (uint32_t level = 0; level < most_table_levels && level < table->levels; ++level) {
      const struct TableNode* node = bpf_map_lookup_elem(&unwind_nodes, &number);
      if (!node) return 0;
      number = search_node(node, offset);
    }
    *cached = question | (uint64_t)number << 32;
  }
  const struct FrameRule* rule = bpf_map_lookup_elem(&unwind_rules, &number);
  if (rule) walk->rule = *rule;
  return 0;
}
