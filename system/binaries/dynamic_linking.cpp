#include "system/binaries/dynamic_linking.h"

#include <algorithm>
#include <cstring>

#include "system/arch/processor.h"

namespace corescope {
namespace {

template <typename Entry>
std::vector<Entry> section_entries(const ElfFile& file, std::string_view name) {
  const GElf_Shdr section = file.section(name).value_or(GElf_Shdr{});
  const std::string bytes = file.read(section.sh_offset, section.sh_size);
  std::vector<Entry> entries(bytes.size() / sizeof(Entry));
  std::copy_n(bytes.data(), entries.size() * sizeof(Entry),
              reinterpret_cast<char*>(entries.data()));
  return entries;
}

}  // namespace

DynamicLinking::DynamicLinking(const ElfFile& file) {
  std::vector<char> names = section_entries<char>(file, ".dynstr");
  names.push_back('\0');
  const auto text = [&](uint64_t offset) {
    return &names[std::min<uint64_t>(offset, names.size() - 1)];
  };

  for (const Elf64_Dyn& entry : section_entries<Elf64_Dyn>(file, ".dynamic")) {
    if (entry.d_tag == DT_SONAME) soname = text(entry.d_un.d_val);
  }

  const std::vector<Elf64_Sym> symbols = section_entries<Elf64_Sym>(file, ".dynsym");
  for (const Elf64_Sym& symbol : symbols) {
    const int type = ELF64_ST_TYPE(symbol.st_info);
    if (symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC)) {
      exported_functions.emplace(text(symbol.st_name),
                                 Export{symbol.st_value, type == STT_GNU_IFUNC});
    }
  }

  // Other relocations fill variables, which the program may change afterwards.
  const GElf_Shdr got = file.section(".got").value_or(GElf_Shdr{});
  const GElf_Shdr plt_got = file.section(".got.plt").value_or(GElf_Shdr{});
  for (const char* section : {".rela.dyn", ".rela.plt"}) {
    for (const Elf64_Rela& relocation : section_entries<Elf64_Rela>(file, section)) {
      const uint64_t place = relocation.r_offset;
      if (place - got.sh_addr >= got.sh_size && place - plt_got.sh_addr >= plt_got.sh_size)
        continue;
      const uint64_t index = ELF64_R_SYM(relocation.r_info);
      const uint64_t type = ELF64_R_TYPE(relocation.r_info);
      if (index == 0) {
        slots[place] = {.address = static_cast<uint64_t>(relocation.r_addend),
                        .is_chosen_at_run_time = type == native_processor.indirect_relocation};
      } else if (index < symbols.size() && ELF64_ST_TYPE(symbols[index].st_info) != STT_TLS) {
        const Elf64_Sym& symbol = symbols[index];
        slots[place] = {text(symbol.st_name), symbol.st_shndx != SHN_UNDEF ? symbol.st_value : 0};
      }
    }
  }
}

}  // namespace corescope
