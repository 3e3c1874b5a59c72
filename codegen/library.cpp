#include "codegen/library.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <libelf.h>
#include <sys/mman.h>

#include <cstring>
#include <map>
#include <set>
#include <span>

#include "system/base/files.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

// Follows the calls between the functions in an object file's section ".text".
class CallGraph {
 public:
  explicit CallGraph(std::string_view object)
      : bytes_(object),
        elf_(elf_version(EV_CURRENT) ? elf_memory(bytes_.data(), bytes_.size()) : nullptr),
        code_(contents<bpf_insn>(".text")),
        symbols_(contents<Elf64_Sym>(".symtab")) {
    for (const Elf64_Rel& relocation : contents<Elf64_Rel>(".rel.text")) {
      relocations_[relocation.r_offset / sizeof(bpf_insn)] = ELF64_R_SYM(relocation.r_info);
    }
  }

  Footprint measure(const std::string& function) {
    const size_t names = elf64_getshdr(section(".symtab"))->sh_link;
    size_t start = 0;
    for (const Elf64_Sym& symbol : symbols_) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !is_code(symbol)) continue;
      lengths_[symbol.st_value / sizeof(bpf_insn)] = symbol.st_size / sizeof(bpf_insn);
      if (function == elf_strptr(elf_.get(), names, symbol.st_name)) {
        start = symbol.st_value / sizeof(bpf_insn);
      }
    }
    Footprint footprint{.deepest = visit(start)};
    footprint.functions = chains_.size();
    footprint.maps = maps_.size();
    for (const auto& [at, chain] : chains_) footprint.instructions += lengths_.at(at);
    return footprint;
  }

 private:
  Elf_Scn* section(std::string_view name) const {
    size_t names = 0;
    elf_getshdrstrndx(elf_.get(), &names);
    Elf_Scn* each = elf_nextscn(elf_.get(), nullptr);
    while (name != elf_strptr(elf_.get(), names, elf64_getshdr(each)->sh_name)) {
      each = elf_nextscn(elf_.get(), each);
    }
    return each;
  }

  template <typename Item>
  std::span<const Item> contents(std::string_view name) const {
    const Elf_Data* data = elf_getdata(section(name), nullptr);
    return {static_cast<const Item*>(data->d_buf), data->d_size / sizeof(Item)};
  }

  bool is_code(const Elf64_Sym& symbol) const {
    return symbol.st_shndx == elf_ndxscn(section(".text"));
  }

  // How far below the frame pointer the instruction reaches. LLVM takes the address of a local
  // variable with a pair such as `r1 = r10; r1 += -24`.
  int reach(size_t at) const {
    const bpf_insn& one = code_[at];
    if (one.code == (BPF_ALU64 | BPF_MOV | BPF_X) && one.src_reg == BPF_REG_10) {
      return -code_[at + 1].imm;
    }
    return one.src_reg == BPF_REG_10 || one.dst_reg == BPF_REG_10 ? -one.off : 0;
  }

  // `start` is the index of a function's first instruction. The kernel's Documentation/bpf/
  // llvm_reloc.rst explains the addresses of calls and of callbacks.
  CallChain visit(size_t start) {
    if (const auto known = chains_.find(start); known != chains_.end()) return known->second;
    CallChain below;
    int frame_bytes = 0;
    for (size_t at = start; at < start + lengths_.at(start); ++at) {
      const bpf_insn& one = code_[at];
      frame_bytes = std::max(frame_bytes, reach(at));
      const auto relocation = relocations_.find(at);
      const Elf64_Sym* symbol =
          relocation != relocations_.end() ? &symbols_[relocation->second] : nullptr;
      if (one.code == (BPF_JMP | BPF_CALL) && one.src_reg == BPF_PSEUDO_CALL) {
        below.include(visit((symbol ? symbol->st_value / sizeof one : at) + one.imm + 1));
      } else if (symbol && is_code(*symbol)) {
        below.include(visit((symbol->st_value + one.imm) / sizeof one));
      } else if (symbol) {
        maps_.insert(symbol);
      }
    }
    return chains_[start] = below.called_from(frame_bytes);
  }

  std::string bytes_;
  Owned<Elf, elf_end> elf_;
  std::span<const bpf_insn> code_;
  std::span<const Elf64_Sym> symbols_;
  std::map<size_t, size_t> relocations_;  // the index of a symbol, by that of an instruction
  std::map<size_t, size_t> lengths_;      // of the functions, by their start
  std::map<size_t, CallChain> chains_;
  std::set<const Elf64_Sym*> maps_;
};

void check_linking(bool has_worked) {
  if (has_worked) return;
  throw_if_out_of_descriptors("link the stack walker");
  throw Error(fmt::format("cannot link the stack walker: {}", strerror(errno)));
}

// libbpf's linker takes only paths.
struct MemoryFile {
  explicit MemoryFile(std::string_view bytes) {
    check_linking(write(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes));
  }
  Descriptor file{memfd_create("object", MFD_CLOEXEC)};
  std::string path = fmt::format("/proc/self/fd/{}", file.get());
};

}  // namespace

Footprint measure(const Library& library) {
  return CallGraph(library.object).measure(library.function);
}

std::string link_libraries(std::string_view object, const std::vector<Library>& libraries) {
  const MemoryFile result("");
  const Owned<bpf_linker, bpf_linker__free> linker(bpf_linker__new(result.path.c_str(), nullptr));
  check_linking(linker != nullptr);
  const auto add = [&](std::string_view bytes) {
    check_linking(bpf_linker__add_file(linker.get(), MemoryFile(bytes).path.c_str(), nullptr) == 0);
  };
  // The libraries come first, so that their own types describe their functions to the verifier.
  for (const Library& library : libraries) add(library.object);
  add(object);
  check_linking(bpf_linker__finalize(linker.get()) == 0);
  return read_all(result.file.get()).value();
}

}  // namespace corescope
