#include "runtime/unwind/table_store.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/attach/libbpf_options.h"
#include "runtime/output/escape.h"
#include "runtime/symbols/mapped_file.h"
#include "runtime/symbols/moved_code.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

// A hash takes its elements from a small pool, which the kernel refills in the background.
template <typename Key, typename Value>
void put_in_map(int map, const Key& key, const Value& value) {
  constexpr int most_tries = 100;
  for (int tries = 1; bpf_map_update_elem(map, &key, &value, BPF_ANY) != 0; ++tries) {
    if ((errno != ENOMEM && errno != EBUSY) || tries == most_tries) {
      throw Error(fmt::format("the kernel does not take its table: {}", strerror(errno)));
    }
    usleep(100);
  }
}

bool starts_like_elf(const Descriptor& file) {
  std::array<char, SELFMAG> magic{};
  return pread(file.get(), magic.data(), SELFMAG, 0) == SELFMAG &&
         std::memcmp(magic.data(), ELFMAG, SELFMAG) == 0;
}

}  // namespace

bool TableStore::ByBytes::operator()(const FileIdentity& left, const FileIdentity& right) const {
  return std::memcmp(&left, &right, sizeof left) < 0;
}

TableStore::TableStore(bpf_object* object, const KernelLayout& layout,
                       InterpreterFrames& interpreter)
    : identify_program_(bpf_program__fd(bpf_object__find_program_by_name(object, "identify_file"))),
      shared_(bpf_object__find_map_fd_by_name(object, "unwind_shared")),
      files_(bpf_object__find_map_fd_by_name(object, "unwind_files")),
      nodes_(bpf_object__find_map_fd_by_name(object, "unwind_nodes")),
      rules_(bpf_object__find_map_fd_by_name(object, "unwind_rules")),
      interpreter_(interpreter),
      most_nodes_(bpf_map__max_entries(bpf_object__find_map_by_name(object, "unwind_nodes"))) {
  put_in_map(shared_, 0U, WalkerShared{.layout = layout});
  const std::optional<ElfFile> vdso = MappedFile({.path = "[vdso]"}, 0).open(0);
  if (!vdso) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto identity = identify(reinterpret_cast<const void*>(getauxval(AT_SYSINFO_EHDR)));
  if (!identity) {
    throw Error("cannot unwind user stacks, since this kernel keeps mappings in an unknown way",
                "`config = { unwinder = frame_pointers }` has the kernel walk them");
  }
  add_elf(*identity, *vdso, "[vdso]");
}

std::optional<FileIdentity> TableStore::identify(const void* address) const {
  auto options = libbpf_options<bpf_test_run_opts>();
  options.ctx_in = static_cast<const void*>(&address);
  options.ctx_size_in = sizeof address;
  // The program takes no lock, and may fail while another of our threads changes a mapping.
  for (int tries = 0; tries < 3; ++tries) {
    const uint32_t key = 0;
    WalkerShared shared{};
    if (bpf_prog_test_run_opts(identify_program_, &options) == 0 && options.retval == 0 &&
        bpf_map_lookup_elem(shared_, &key, &shared) == 0) {
      return shared.identified;
    }
  }
  return std::nullopt;
}

bool TableStore::add(const std::string& path, const std::string& name, const std::string& root) {
  const Descriptor file = open_regular_file(path);
  void* page = file ? mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE, file.get(), 0) : MAP_FAILED;
  if (page == MAP_FAILED) return false;
  const std::optional<FileIdentity> identity = identify(page);
  munmap(page, 1);
  if (!identity) return false;
  if (has(*identity)) return true;
  try {
    if (starts_like_elf(file)) {
      // Without a root, `name` may be a link, and the debug file lies beside what that leads to.
      const ElfOptions options{.name = root.empty() ? "" : name, .root = root};
      add_elf(*identity, ElfFile(fmt::format("/proc/self/fd/{}", file.get()), options), name);
    } else {
      UnwindTable generated;  // by a JIT compiler that keeps its code in files
      generated.add(0, frame_pointer_rule);
      publish(*identity, store(generated));
    }
  } catch (const Error& error) {
    publish_failure(*identity, name, error);
  }
  return true;
}

void TableStore::add_unreachable(const FileIdentity& file, const std::string& name) {
  publish_failure(file, name, Error("it cannot be opened", "run corescope as root"));
}

void TableStore::add_elf(const FileIdentity& identity, const ElfFile& file,
                         const std::string& name) {
  FileTable table = store(read_unwind_table(file));
  table.code_offset = offset_of_code(file);
  Warning warning;
  try {
    table.is_interpreter = interpreter_.adopt(file, next_id());
  } catch (const Error& error) {
    warning = {
        fmt::format("stacks in {} have only native frames: {}", escaped(name), error.what())};
  }
  publish(identity, table, std::move(warning));
}

FileTable TableStore::store(const UnwindTable& table) {
  const size_t leaves = table.rows.size() / node_rows + 1;
  if (leaves + leaves / node_rows + most_table_levels > most_nodes_ - nodes_used_) {
    throw Error(fmt::format("the unwind tables would pass their limit of {} MB",
                            uint64_t{most_nodes_} * node_bytes >> 20),
                "raise it with `config = { max_unwind_megabytes = N }`");
  }
  if (stored_rules_.all().size() + table.rules.all().size() > most_unwind_rules) {
    throw Error(fmt::format("the files would pass the limit of {} rules", most_unwind_rules),
                "trace fewer programs at once");
  }
  std::vector<uint32_t> numbers;
  for (const FrameRule& rule : table.rules.all()) {
    const size_t known = stored_rules_.all().size();
    numbers.push_back(stored_rules_.number(rule));
    if (numbers.back() == known) put_in_map(rules_, numbers.back(), rule);
  }
  std::vector<TableRow> rows{{0, 0}};  // so that every offset has a row
  rows.reserve(table.rows.size() + 1);
  for (const auto& [offset, rule] : table.rows) {
    rows.push_back({static_cast<uint32_t>(offset), numbers[rule]});
  }
  uint8_t levels = 0;
  for (; rows.size() > 1 || levels == 0; ++levels) rows = store_level(rows);
  if (levels > most_table_levels) throw Error("it has too many rows");
  return {.root = rows[0].number, .levels = levels};
}

// Puts the rows into nodes, and gives the rows of the level above: one for each node.
std::vector<TableRow> TableStore::store_level(const std::vector<TableRow>& rows) {
  std::vector<TableRow> above;
  for (size_t first = 0; first < rows.size(); first += node_rows) {
    TableNode node;
    std::memset(&node, 0xff, sizeof node);
    std::copy_n(&rows[first], std::min<size_t>(node_rows, rows.size() - first), node.rows);
    put_in_map(nodes_, nodes_used_, node);
    above.push_back({rows[first].offset, nodes_used_++});
  }
  return above;
}

// From here on, probes use the table.
void TableStore::publish(const FileIdentity& file, FileTable table, Warning warning) {
  if (warnings_.size() == most_unwind_files) {
    warn_about_file(
        fmt::format("the unwinder has reached its limit of {} files, and stacks are "
                    "incomplete in any other",
                    most_unwind_files));
    return;
  }
  table.id = next_id();
  table.has_warning = !warning.message.empty();
  put_in_map(files_, file, table);
  warnings_.emplace(file, std::move(warning));
}

void TableStore::publish_failure(const FileIdentity& file, const std::string& name,
                                 const Error& error) {
  publish(
      file, {},
      {fmt::format("stacks are incomplete in {}: {}", escaped(name), error.what()), error.help});
}

void TableStore::warn_about(const FileIdentity& file) const {
  const auto found = warnings_.find(file);
  if (found != warnings_.end()) warn_about_file(found->second.message, found->second.help);
}

}  // namespace corescope
