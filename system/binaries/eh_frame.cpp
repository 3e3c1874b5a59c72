#include "system/binaries/eh_frame.h"

#include <dwarf.h>
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <map>
#include <optional>

#include "system/base/byte_reader.h"

namespace corescope {
namespace {

constexpr uint64_t largest_eh_frame = uint64_t{128} << 20;

// The low half of an encoding is the number's size. The high half says what it is relative to.
uint64_t read_encoded_number(ByteReader& reader, uint8_t encoding) {
  switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return reader.read<uint64_t>();
    case DW_EH_PE_udata4:
      return reader.read<uint32_t>();
    case DW_EH_PE_sdata4:
      return reader.read<int32_t>();
    case DW_EH_PE_uleb128:
      return reader.leb128();
    default:
      throw Error("no compiler encodes an address in this way");
  }
}

// `reader_address` is the address, as linked, of the reader's first byte.
uint64_t read_encoded_address(ByteReader& reader, uint8_t encoding, uint64_t reader_address) {
  const bool is_relative = (encoding & 0x70) == DW_EH_PE_pcrel;
  const uint64_t base = is_relative ? reader_address + reader.position() : 0;
  const uint64_t number = read_encoded_number(reader, encoding);
  return number != 0 ? base + number : 0;
}

// A string such as "zPLR" lists the optional fields of the entry, one letter for each.
CommonEntry read_common_entry(ByteReader& record) {
  const auto version = record.read<uint8_t>();
  const std::string_view letters = record.c_string();
  CommonEntry entry{.has_optional_fields = letters.starts_with('z')};
  if ((version != 1 && version != 3 && version != 4) ||
      (!letters.empty() && !entry.has_optional_fields)) {
    throw Error("an entry is of an unknown version");
  }
  if (version == 4) record.skip(2);  // the sizes of an address and of a segment selector
  entry.code_unit = record.leb128();
  entry.stack_unit = record.signed_leb128();
  entry.return_column = version == 1 ? record.read<uint8_t>() : record.leb128();
  ByteReader fields(record.bytes(entry.has_optional_fields ? record.leb128() : 0));
  for (const char letter : letters) {
    if (letter == 'R') entry.address_encoding = fields.read<uint8_t>();
    if (letter == 'S') entry.is_signal_trampoline = true;
    if (letter == 'L') entry.exception_table_encoding = fields.read<uint8_t>();
    if (letter == 'P') read_encoded_number(fields, fields.read<uint8_t>());
  }
  entry.instructions = record.bytes(record.remaining());
  return entry;
}

EhFrame read_eh_frame_at(const ElfFile& file, uint64_t offset, uint64_t size, uint64_t address) {
  if (size > largest_eh_frame) {
    throw Error(fmt::format("it passes the limit of {} MB", largest_eh_frame >> 20));
  }
  EhFrame section{file.read(offset, size), address};
  if (section.bytes.size() != size) throw ReadPastEnd();
  return section;
}

}  // namespace

EhFrame read_eh_frame(const ElfFile& file) {
  if (const std::optional<GElf_Shdr> section = file.section(".eh_frame")) {
    return read_eh_frame_at(file, section->sh_offset, section->sh_size, section->sh_addr);
  }
  // The loader needs no section headers, so some tools remove them. A program header then still
  // leads to .eh_frame_hdr, whose first pointer is the address of .eh_frame.
  const std::optional<GElf_Phdr> index = file.segment(PT_GNU_EH_FRAME);
  if (!index || index->p_filesz == 0) return {};
  const std::string start = file.read(index->p_offset, 12);
  ByteReader header(start, 1);
  const auto encoding = header.read<uint8_t>();
  const uint64_t address = read_encoded_address(header.skip(2), encoding, index->p_vaddr);
  for (const GElf_Phdr& segment : file.segments()) {
    const uint64_t distance = address - segment.p_vaddr;
    if (distance >= segment.p_filesz) continue;
    return read_eh_frame_at(file, segment.p_offset + distance, segment.p_filesz - distance,
                            address);
  }
  return {};
}

std::string read_debug_frame(const ElfFile& file) {
  const std::optional<GElf_Shdr> section = file.section(".debug_frame");
  if (!section) return "";
  std::string stored = read_eh_frame_at(file, section->sh_offset, section->sh_size, 0).bytes;
  if ((section->sh_flags & SHF_COMPRESSED) == 0) return stored;
  ByteReader reader(stored);
  const auto header = reader.read<Elf64_Chdr>();
  const std::string_view packed = reader.bytes(reader.remaining());
  uLongf size = std::min(header.ch_size, largest_eh_frame);
  std::string bytes(size, '\0');
  if (header.ch_type != ELFCOMPRESS_ZLIB ||
      uncompress(reinterpret_cast<Bytef*>(bytes.data()), &size,
                 reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK) {
    throw Error("it cannot be unpacked");
  }
  return bytes;
}

void visit_debug_frame(std::string_view debug_frame,
                       const std::function<void(const FrameDescription&)>& visit) {
  std::map<uint64_t, CommonEntry> common_entries;  // by their offset in the section
  for (ByteReader section(debug_frame); section.remaining() > 0;) {
    const size_t record_start = section.position();
    const auto length = section.read<uint32_t>();
    if (length == 0) continue;
    const bool is_wide = length == UINT32_MAX;  // the 64-bit form of DWARF
    ByteReader record(section.bytes(is_wide ? section.read<uint64_t>() : length));
    const int64_t common_at = is_wide ? record.read<int64_t>() : record.read<int32_t>();
    if (common_at == -1) {
      common_entries[record_start] = read_common_entry(record);
      continue;
    }
    const auto common = common_entries.find(common_at);
    if (common == common_entries.end()) throw Error("a function points to no common entry");
    FrameDescription function{.address = record.read<uint64_t>(),
                              .size = record.read<uint64_t>(),
                              .common = common->second};
    record.skip(function.common.has_optional_fields ? record.leb128() : 0);
    function.instructions = record.bytes(record.remaining());
    // The linker leaves the record of a function that it drops, with the address 0.
    if (function.address != 0 && function.size != 0 && function.size <= UINT32_MAX) visit(function);
  }
}

void visit_frame_descriptions(std::string_view eh_frame, uint64_t section_address,
                              const std::function<void(const FrameDescription&)>& visit) {
  std::map<uint64_t, CommonEntry> common_entries;  // by their offset in the section
  ByteReader section(eh_frame);
  while (section.remaining() > 0) {
    const size_t record_start = section.position();
    const auto length = section.read<uint32_t>();
    if (length == 0) return;
    const size_t body_start = section.position();
    ByteReader record(section.bytes(length));
    const auto distance_to_common = record.read<uint32_t>();
    if (distance_to_common == 0) {
      common_entries[record_start] = read_common_entry(record);
      continue;
    }
    const auto common = common_entries.find(body_start - distance_to_common);
    if (common == common_entries.end()) throw Error("a function points to no common entry");
    FrameDescription function{.common = common->second};
    const uint8_t encoding = function.common.address_encoding;
    function.address = read_encoded_address(record, encoding, section_address + body_start);
    function.size = read_encoded_number(record, encoding);
    // The only optional field of a description points to its exception table.
    ByteReader field(record.bytes(function.common.has_optional_fields ? record.leb128() : 0));
    if (field.remaining() > 0) {
      const uint64_t place = section_address + body_start + record.position() - field.remaining();
      function.exception_table =
          read_encoded_address(field, function.common.exception_table_encoding, place);
    }
    function.instructions = record.bytes(record.remaining());
    if (function.size != 0 && function.size <= UINT32_MAX) visit(function);
  }
}

// The table has a header, and then four numbers for each range of calls: its start, its length, its
// landing pad and what is to be done there.
std::vector<uint64_t> read_landing_pads(const ElfFile& file, uint64_t exception_table,
                                        uint64_t function) {
  constexpr uint64_t longest_header = 32;
  const uint64_t offset =
      std::min(file.offset_of(exception_table).value_or(file.size()), file.size());
  const std::string start = file.read(offset, std::min(longest_header, file.size() - offset));
  ByteReader header(start);
  const auto base_encoding = header.read<uint8_t>();
  const uint64_t base = base_encoding == DW_EH_PE_omit
                            ? function
                            : read_encoded_address(header, base_encoding, exception_table);
  if (header.read<uint8_t>() != DW_EH_PE_omit) header.leb128();  // where the caught types are
  const auto encoding = header.read<uint8_t>();
  const uint64_t size = header.leb128();
  const std::string bytes = file.read(offset + header.position(), size);
  if (bytes.size() != size) throw ReadPastEnd();

  std::vector<uint64_t> pads;
  for (ByteReader ranges(bytes); ranges.remaining() > 0; ranges.leb128()) {
    read_encoded_number(ranges, encoding);
    read_encoded_number(ranges, encoding);
    if (const uint64_t pad = read_encoded_number(ranges, encoding)) pads.push_back(base + pad);
  }
  return pads;
}

}  // namespace corescope
