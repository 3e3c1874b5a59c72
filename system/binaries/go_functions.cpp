// The layouts are those of Go's runtime/symtab.go. The table's header leads to several parts:
//
//   index     pairs of a function's start and the offset of its record, sorted by start
//   records   for each function, the offsets of its name and of its runs
//   runs      a value, such as the frame's size or the source file, for each run of instructions
//   names     the names of functions, and in another part those of source files
//
// The first four bytes tell the layouts apart. Before Go 1.16 there was no header to speak of, and
// all offsets counted from the table's start. Since Go 1.18 a function's start is no address but
// an offset from the start of Go's code.
#include "system/binaries/go_functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

#include "system/base/byte_reader.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

constexpr uint32_t go_1_2_magic = 0xfffffffb;
constexpr uint32_t go_1_16_magic = 0xfffffffa;
constexpr uint32_t go_1_18_magic = 0xfffffff0;
constexpr uint32_t go_1_20_magic = 0xfffffff1;

constexpr uint64_t go_text_start_in_header = 3 * sizeof(uint64_t);
constexpr uint64_t go_text_start_in_module = 22 * sizeof(uint64_t);
constexpr size_t longest_go_name = 4096;
constexpr uint64_t most_go_functions = uint64_t{4} << 20;

// What follows the function's start in its record.
struct GoRecord {
  uint32_t name, argument_bytes, defer_return;
  uint32_t frame_size_runs, file_runs, line_runs;
  uint32_t other_runs, first_file_of_unit;
};

class GoTable {
 public:
  GoTable(std::string_view bytes, uint64_t text_start) : text_start_(text_start) {
    ByteReader header(bytes);
    const auto magic = header.read<uint32_t>();
    has_offsets_ = magic == go_1_18_magic || magic == go_1_20_magic;
    flags_in_record_ = sizeof(uint32_t) + sizeof(GoRecord) + (magic == go_1_20_magic ? 5 : 1);
    if (!has_offsets_ && magic != go_1_16_magic && magic != go_1_2_magic) {
      throw Error("its layout is that of an unknown version of Go");
    }
    instruction_size_ = header.skip(2).read<uint8_t>();
    if (header.read<uint8_t>() != sizeof(uint64_t)) throw Error("it is not for 64-bit code");
    count_ = header.read<uint64_t>();
    if (count_ > most_go_functions) throw Error("it lists over four million functions");
    const auto from = [&](uint64_t offset) {
      if (offset > bytes.size()) throw ReadPastEnd();
      return bytes.substr(offset);
    };
    if (magic == go_1_2_magic) {
      names_ = runs_ = records_ = bytes;
      index_ = from(header.position());
      return;
    }
    header.skip(has_offsets_ ? 16 : 8);  // the number of files, and the start of the code
    for (std::string_view* part : {&names_, &unit_files_, &file_names_, &runs_, &records_}) {
      *part = from(header.read<uint64_t>());
    }
    index_ = records_;
    names_.remove_suffix(std::min(unit_files_.size(), names_.size()));  // that part comes next
  }

  uint64_t count() const { return count_; }
  std::string_view names() const { return names_; }

  // The index has one start more than there are functions, which is where the last one ends.
  uint64_t start(uint64_t function) const {
    return index_word(2 * function) + (has_offsets_ ? text_start_ : 0);
  }

  // Up to the next function. A probe at a wrong address could change what the program does.
  AddressRange place(uint64_t function, AddressRange code) const {
    const uint64_t first = start(function);
    const uint64_t room = start(function + 1) - first;
    if (first - code.start > code.size || room > code.size - (first - code.start)) {
      throw Error("it lists a function outside the program's code");
    }
    return {first, room};
  }

  // A record repeats its function's start, which shows whether the index is damaged.
  GoRecord record(uint64_t function) const {
    ByteReader reader(records_, index_word(2 * function + 1));
    if (read_word(reader) != index_word(2 * function)) throw Error("it contradicts itself");
    return reader.read<GoRecord>();
  }

  uint8_t flags(uint64_t function) const {
    if (!has_offsets_) return 0;
    return ByteReader(records_, index_word(2 * function + 1))
        .skip(flags_in_record_)
        .read<uint8_t>();
  }

  // Calls `visit` with the start and the frame size of each run, and gives the function's size.
  // Padding follows most functions, but the runs cover only the instructions. Each run is a change
  // of the value, which starts at -1, and then a length. The lowest bit of a change is its sign.
  template <typename Visit>
  uint64_t visit_frame_sizes(const GoRecord& record, uint64_t room, const Visit& visit) const {
    if (record.frame_size_runs == 0) return room;
    ByteReader runs(runs_, record.frame_size_runs);
    uint64_t size = 0;
    uint32_t frame_bytes = UINT32_MAX;
    for (uint64_t change = 0; size < room && ((change = runs.leb128()) != 0 || size == 0);) {
      const uint64_t length = std::min(runs.leb128(), room) * instruction_size_;
      if (length == 0) return room;
      frame_bytes += (change & 1) != 0 ? ~(change >> 1) : change >> 1;
      visit(size, frame_bytes);
      size += length;
    }
    return std::min(size, room);
  }

  uint64_t size(const GoRecord& record, uint64_t room) const {
    return visit_frame_sizes(record, room, [](uint64_t, uint32_t) {});
  }

  // Empty if the table does not say.
  std::string_view source_file(const GoRecord& record) const {
    if (unit_files_.empty() || record.file_runs == 0) return "";
    // The value starts at -1, and the lowest bit of a change is its sign.
    const uint64_t file = ByteReader(runs_, record.file_runs).leb128() / 2 - 1;
    const uint64_t place = (record.first_file_of_unit + file) * sizeof(uint32_t);
    const auto name = ByteReader(unit_files_, place).read<uint32_t>();
    if (name >= file_names_.size()) return "";
    const std::string_view text = file_names_.substr(name, longest_go_name);
    return text.substr(0, text.find('\0'));
  }

 private:
  uint64_t read_word(ByteReader& reader) const {
    return has_offsets_ ? reader.read<uint32_t>() : reader.read<uint64_t>();
  }

  uint64_t index_word(uint64_t position) const {
    ByteReader reader(index_, position * (has_offsets_ ? sizeof(uint32_t) : sizeof(uint64_t)));
    return read_word(reader);
  }

  uint64_t text_start_;
  bool has_offsets_ = false;
  uint8_t instruction_size_ = 0;
  uint64_t flags_in_record_ = 0;  // after the kind of function, and since 1.20 its first line
  uint64_t count_ = 0;
  std::string_view names_, unit_files_, file_names_, runs_, records_, index_;
};

// Assembly uses another calling convention than Go code, so a function that one side calls from the
// other has a generated wrapper of the same name. A probe on both would count each call twice. Like
// Go's linker in a symbol table, we add ".abi0" to the one with the convention of assembly.
void rename_go_wrappers(const GoTable& table, SymbolTable& functions) {
  std::unordered_map<std::string_view, uint64_t> first_with_name;
  for (uint64_t second = 0; second < table.count(); ++second) {
    std::string_view name = table.names().substr(functions.entries[second].name, longest_go_name);
    name = name.substr(0, name.find('\0'));
    // The instances of a generic function also share a name, as in "slices.Sort[...]".
    if (name.find('[') != std::string_view::npos) continue;
    const auto [known, is_new] = first_with_name.try_emplace(name, second);
    if (is_new) continue;
    uint64_t wrapper = second;
    uint64_t wrapped = known->second;
    first_with_name.erase(known);
    const auto file = [&](uint64_t function) { return table.source_file(table.record(function)); };
    if (file(wrapper) != "<autogenerated>") std::swap(wrapper, wrapped);
    if (file(wrapper) != "<autogenerated>") continue;
    // In a damaged table, millions of pairs can share one long name.
    if (functions.names.size() > 2 * table.names().size()) return;
    const uint64_t renamed = file(wrapped).ends_with(".s") ? wrapped : wrapper;
    functions.entries[renamed].name = functions.add_name(std::string(name) + ".abi0");
  }
}

// Where the table lies. In a position-independent program from before Go 1.26, the system's linker
// merges it with other data, and only its header gives it away.
std::optional<AddressRange> find_go_table(const ElfFile& file) {
  for (const char* name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
    if (const auto section = file.section(name)) {
      return AddressRange{section->sh_addr, section->sh_size};
    }
  }
  const std::optional<GElf_Shdr> section = file.section(".data.rel.ro");
  const std::string data = section ? file.read(section->sh_offset, section->sh_size) : "";
  for (size_t at = 0; section && at + sizeof(uint64_t) <= data.size(); at += sizeof(uint64_t)) {
    const auto word = ByteReader(data, at).read<uint64_t>();
    const auto magic = static_cast<uint32_t>(word);
    // Two zeros follow, then the size of the smallest instruction, and that of a pointer.
    if ((word >> 32 == 0x08010000 || word >> 32 == 0x08040000) &&
        (magic == go_1_2_magic || magic == go_1_16_magic || magic == go_1_18_magic ||
         magic == go_1_20_magic)) {
      return AddressRange{section->sh_addr + at, data.size() - at};
    }
  }
  return std::nullopt;
}

// With cgo, C code comes first in .text, so the section's start is no safe guess. Until Go 1.25 the
// table's header has the address. Since then only the runtime's description of the module has it.
uint64_t find_go_text_start(const ElfFile& file, uint64_t table_address) {
  const std::optional<GElf_Shdr> module = file.section(".go.module");
  if (module && file.pointer_at(module->sh_addr) == table_address) {
    return file.pointer_at(module->sh_addr + go_text_start_in_module);
  }
  return file.pointer_at(table_address + go_text_start_in_header);
}

}  // namespace

bool is_go_binary(const ElfFile& file) {
  return file.section(".go.buildinfo") || file.section(".gopclntab") ||
         file.section(".note.go.buildid");
}

bool is_go_signal_trampoline(std::string_view name) {
  return name.starts_with("runtime.sigreturn");
}

SymbolTable parse_go_functions(std::string_view bytes, uint64_t text_start, AddressRange code) {
  const GoTable table(bytes, text_start);
  SymbolTable functions;
  functions.add_name(table.names());
  for (uint64_t function = 0; function < table.count(); ++function) {
    const auto [start, room] = table.place(function, code);
    const GoRecord record = table.record(function);
    if (record.name >= table.names().size()) throw ReadPastEnd();
    functions.entries.push_back({.address = start,
                                 .size = static_cast<uint32_t>(table.size(record, room)),
                                 .name = record.name});
  }
  rename_go_wrappers(table, functions);
  // Markers such as "go:textfipsstart" can take no room at all.
  std::erase_if(functions.entries, [](const SymbolTable::Entry& entry) { return entry.size == 0; });
  return functions;
}

std::optional<GoTableBytes> read_go_table(const ElfFile& file) {
  if (!is_go_binary(file) || !file.is_native()) return std::nullopt;
  const auto code = std::ranges::find_if(
      file.segments(), [](const GElf_Phdr& segment) { return (segment.p_flags & PF_X) != 0; });
  const std::optional<AddressRange> table = find_go_table(file);
  if (!table || code == file.segments().end()) return std::nullopt;
  return GoTableBytes{file.read(file.offset_of(table->start).value_or(0), table->size),
                      find_go_text_start(file, table->start),
                      {code->p_vaddr, std::min(code->p_filesz, file.size())}};
}

void visit_go_frames(const GoTableBytes& go, const std::function<void(const GoFrames&)>& visit) {
  constexpr uint8_t top_frame_flag = 1;
  constexpr uint8_t writes_stack_pointer_flag = 2;
  const GoTable table(go.bytes, go.text_start);
  for (uint64_t function = 0; function < table.count(); ++function) {
    const auto [start, room] = table.place(function, go.code);
    const GoRecord record = table.record(function);
    const std::string_view name =
        table.names().substr(std::min<size_t>(record.name, table.names().size()), longest_go_name);
    GoFrames frames{.name = name.substr(0, name.find('\0')),
                    .is_outermost = (table.flags(function) & top_frame_flag) != 0,
                    .changes_stack = (table.flags(function) & writes_stack_pointer_flag) != 0};
    frames.end = start + table.visit_frame_sizes(record, room, [&](uint64_t at, uint32_t bytes) {
      frames.runs.push_back({start + at, static_cast<int32_t>(bytes)});
    });
    visit(frames);
  }
}

std::set<uint64_t> read_go_assembly_functions(const ElfFile& file) {
  try {
    const std::optional<GoTableBytes> go = read_go_table(file);
    if (!go) return {};
    const GoTable table(go->bytes, go->text_start);
    std::set<uint64_t> entries;
    for (uint64_t function = 0; function < table.count(); ++function) {
      if (table.source_file(table.record(function)).ends_with(".s")) {
        entries.insert(table.start(function));
      }
    }
    return entries;
  } catch (const Error&) {
    return {};  // read_go_functions has warned
  }
}

SymbolTable read_go_functions(const ElfFile& file) {
  try {
    const std::optional<GoTableBytes> go = read_go_table(file);
    return go ? parse_go_functions(go->bytes, go->text_start, go->code) : SymbolTable();
  } catch (const Error& error) {
    warn_about_file(
        fmt::format("cannot read Go's table of functions in {}: {}", file.name(), error.what()));
    return {};
  }
}

}  // namespace corescope
