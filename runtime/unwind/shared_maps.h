// What the stack walker (walker/) and the runtime agree on. The walker is C, so this header is both
// C23 and C++.
//
// An object that walks stacks has these maps, and the program `identify_file`:
//
//   unwind_shared    one WalkerShared
//   unwind_files     FileIdentity -> FileTable
//   unwind_nodes     a number -> TableNode
//   unwind_rules     a number -> FrameRule; the tables of all files share them
//   unwind_outer     which outer frames of deep stacks the runtime has been sent
//   unwind_notices   a ring of messages to the runtime, each of which starts with a NoticeKind
#pragma once

#include "system/arch/call_frames.h"

// Byte offsets in the running kernel's structs.
struct KernelLayout {
  uint32_t task_mm, task_flags, task_utask, task_pid, task_thread_pointer;
  uint32_t pid_level, pid_numbers;
  uint32_t mm_tree_root, mm_start_code, mm_end_code, mm_program, mm_start_stack, mm_vdso;
  uint32_t vma_start, vma_end, vma_flags, vma_ops, vma_file, vma_page_offset;
  uint32_t file_inode;
  uint32_t inode_file_system, inode_number, inode_generation, inode_size;
  uint32_t inode_modified_seconds, inode_modified_nanoseconds;
  uint32_t utask_probed_address, utask_copy_address;
  uint32_t utask_returns, return_stack, return_address, return_next;
  uint32_t page_shift;
};

// Tells a file from every other, and from itself before it was written to. The vDSO's is all zeros.
struct FileIdentity {
  uint64_t file_system, inode, size, modified_seconds;
  uint32_t modified_nanoseconds, generation;
};

struct WalkerShared {
  struct KernelLayout layout;
  // `identify_file` sets these two: the depth of its caller's PID namespace, and its answer.
  uint32_t pid_level;
  struct FileIdentity identified;
};

// A table is a B-tree, so that it takes kernel memory in small pieces. A node with the kernel's
// header just fills 2 KB. Unused rows have the highest offset.
constexpr uint32_t node_rows = 248;
constexpr uint32_t node_bytes = 2048;
constexpr uint32_t most_table_levels = 3;
struct TableRow {
  uint32_t offset;  // in the file
  uint32_t number;  // of a rule in a leaf, and of a node above the leaves
};
struct TableNode {
  struct TableRow rows[node_rows];
};

constexpr uint32_t most_unwind_files = 32768;
constexpr uint32_t most_unwind_rules = 32768;
struct FileTable {
  uint32_t root;
  uint32_t id;           // from 1
  uint32_t code_offset;  // of its first code segment
  uint8_t levels;        // 0 if the file has no table
  bool is_interpreter;
  bool has_warning;  // the first walk through the file clears this, and sends a notice
};

enum NoticeKind : uint32_t {
  notice_table_wanted,
  notice_warning_due,
  notice_outer_frames,    // a word with this kind, the frame that stands for them, and the frames
  notice_of_interpreter,  // the rest of the message is the interpreter's own
};
struct FileNotice {
  enum NoticeKind kind;
  uint32_t tid;  // in the runtime's PID namespace
  uint64_t address;
  struct FileIdentity file;
};
