// .eh_frame is a list of records, each with its length in front. A frame description (FDE) gives
// the start and size of one function, and points back to a common entry (CIE) that says how those
// two numbers are encoded. The Linux Standard Base defines both, under "Exception Frames".
#include "system/binaries/function_bounds.h"

#include <dwarf.h>

#include <algorithm>
#include <map>
#include <optional>

#include "system/base/byte_reader.h"

namespace corescope {
namespace {

struct CommonEntry {
  uint8_t address_encoding = DW_EH_PE_absptr;
  bool is_signal_trampoline = false;
};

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
  return base + read_encoded_number(reader, encoding);
}

// A string such as "zPLR" lists the optional fields that end the entry, one letter for each.
CommonEntry read_common_entry(ByteReader& record) {
  CommonEntry entry;
  const auto version = record.read<uint8_t>();
  const std::string_view fields = record.c_string();
  if (!fields.starts_with('z')) return entry;
  record.leb128();  // the unit of code offsets
  record.leb128();  // the unit of stack offsets
  if (version == 1) {
    record.skip(1);  // the register of the return address
  } else {
    record.leb128();
  }
  record.leb128();  // the size of the optional fields
  for (const char field : fields) {
    if (field == 'R') entry.address_encoding = record.read<uint8_t>();
    if (field == 'S') entry.is_signal_trampoline = true;
    if (field == 'L') record.skip(1);
    if (field == 'P') read_encoded_number(record, record.read<uint8_t>());
  }
  return entry;
}

// The loader needs no section headers, so some tools remove them. A program header then still
// leads to .eh_frame_hdr, whose first pointer is the address of .eh_frame.
FunctionBounds bounds_without_sections(const ElfFile& file) {
  const std::optional<GElf_Phdr> index = file.segment(PT_GNU_EH_FRAME);
  if (!index) return {};
  try {
    const std::string start = file.read(index->p_offset, 12);
    ByteReader header(start, 1);
    const auto encoding = header.read<uint8_t>();
    const uint64_t address = read_encoded_address(header.skip(2), encoding, index->p_vaddr);
    for (const GElf_Phdr& segment : file.segments()) {
      const uint64_t distance = address - segment.p_vaddr;
      if (distance >= segment.p_filesz) continue;
      return {file.read(segment.p_offset + distance, segment.p_filesz - distance), address};
    }
  } catch (const Error&) {
    return {};
  }
  return {};
}

}  // namespace

FunctionBounds::FunctionBounds(const ElfFile& file) {
  const std::optional<GElf_Shdr> section = file.section(".eh_frame");
  *this = section
              ? FunctionBounds(file.read(section->sh_offset, section->sh_size), section->sh_addr)
              : bounds_without_sections(file);
}

FunctionBounds::FunctionBounds(std::string_view eh_frame, uint64_t section_address) {
  std::map<uint64_t, CommonEntry> common_entries;  // by their offset in the section
  ByteReader section(eh_frame);
  // Adds the next record, and says whether there was one. A length of zero ends the list.
  const auto read_record = [&] {
    const size_t record_start = section.position();
    const auto length = section.read<uint32_t>();
    if (length == 0) return false;
    const size_t body_start = section.position();
    ByteReader record(section.bytes(length));
    const auto distance_to_common = record.read<uint32_t>();
    if (distance_to_common == 0) {
      common_entries[record_start] = read_common_entry(record);
      return true;
    }
    const auto common = common_entries.find(body_start - distance_to_common);
    if (common == common_entries.end()) return false;
    const auto [encoding, is_signal_trampoline] = common->second;
    const uint64_t address = read_encoded_address(record, encoding, section_address + body_start);
    const uint64_t size = read_encoded_number(record, encoding);
    if (size != 0 && size <= UINT32_MAX) {
      // The only optional field of a description points to the table of landing pads.
      const bool has_landing_pads = record.remaining() > 0 && record.leb128() != 0;
      if (!functions_.empty()) functions_.back().next_described = address;
      functions_.push_back(
          {address, static_cast<uint32_t>(size), is_signal_trampoline, has_landing_pads});
    }
    return true;
  };
  for (bool goes_on = true; goes_on;) {
    try {
      goes_on = section.remaining() > 0 && read_record();
    } catch (const Error&) {
      goes_on = false;
    }
  }
  std::ranges::sort(functions_, {}, &Function::address);
}

const FunctionBounds::Function* FunctionBounds::find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::address);
  if (after == functions_.begin()) return nullptr;
  const Function& function = after[-1];
  return address - function.address < function.size ? &function : nullptr;
}

}  // namespace corescope
