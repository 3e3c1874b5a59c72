// USDT probes. Each note in .note.stapsdt names a no-op instruction, which becomes a plain uprobe,
// and says where the arguments are there. The kernel raises the probe's semaphore.
#include <fmt/core.h>

#include <cstring>

#include "frontend/probes/registers.h"
#include "frontend/probes/user/binaries.h"
#include "frontend/program/build.h"
#include "system/arch/instruction.h"
#include "system/base/text.h"
#include "system/binaries/elf_file.h"

namespace corescope {
namespace {

constexpr uint32_t stapsdt_note = 3;

struct Location {
  std::string provider, name, operands;
  uint64_t offset = 0, semaphore = 0;
};

// A note is all that says where the instruction is, so it must at least be the promised no-op.
void require_no_op(const ElfFile& file, const Location& location) {
  const std::string bytes = file.read(location.offset, longest_instruction);
  const std::optional<Instruction> instruction = native_instructions.decode(bytes, 0);
  if (instruction && instruction->is_padding && instruction->probing == Instruction::Probing::right)
    return;
  throw Error(fmt::format("the USDT probe `{}` of {} is not on an instruction that can take it",
                          location.name, file.name()));
}

std::vector<Location> locations_in(const ElfFile& file) {
  std::vector<Location> locations;
  const std::optional<GElf_Shdr> base = file.section(".stapsdt.base");
  for (const std::string& note : file.notes(".note.stapsdt", stapsdt_note)) {
    struct {
      uint64_t probe, base, semaphore;
    } addresses{};
    if (note.size() < sizeof addresses) continue;
    memcpy(&addresses, note.data(), sizeof addresses);
    const std::vector<std::string> texts = split(note.substr(sizeof addresses), '\0');
    // A tool that moved the code after linking left the notes as they were.
    const uint64_t shift = base ? base->sh_addr - addresses.base : 0;
    const std::optional<uint64_t> offset = file.offset_of(addresses.probe + shift);
    // The linker leaves address 0 in the notes of functions that it dropped.
    if (texts.size() < 3 || !offset || !file.code_section_at(addresses.probe + shift)) continue;
    const auto semaphore =
        addresses.semaphore != 0 ? file.offset_of(addresses.semaphore + shift) : std::nullopt;
    locations.push_back({texts[0], texts[1], texts[2], *offset, semaphore.value_or(0)});
  }
  return locations;
}

std::vector<Hook> resolve_usdt(const Pattern& pattern, const ProbeEnvironment& environment) {
  std::vector<std::string> parts = pattern.parts;
  if (const size_t gap = parts.size() == 1 ? parts[0].find("::") : std::string::npos;
      gap != std::string::npos) {  // an empty provider
    parts = {parts[0].substr(0, gap), parts[0].substr(gap + 2)};
  }
  if (parts.size() == 1 && pattern.is_listing) parts.emplace_back("*");
  if (parts.size() == 1 && !environment.target.processes.empty()) parts.insert(parts.begin(), "*");
  if (parts.size() < 2 || parts.size() > 3) throw pattern.malformed();
  const bool names_provider = parts.size() == 3 && !parts[1].empty();

  std::vector<Hook> hooks;
  std::vector<std::string> others;
  for (const Binary& binary :
       find_binaries(parts[0].empty() ? "*" : parts[0], environment.target)) {
    std::string provider;
    const ElfFile file(binary.path);
    for (const Location& location : locations_in(file)) {
      others.push_back(location.name);
      if (!glob_match(parts.back(), location.name)) continue;
      if (names_provider && !glob_match(parts[1], location.provider)) continue;
      if (!names_provider && !has_wildcard(parts.back()) && !pattern.is_listing &&
          !provider.empty() && provider != location.provider) {
        throw Error(
            fmt::format("both `{}` and `{}` have a probe `{}`", provider, location.provider,
                        location.name),
            fmt::format("name one, as in usdt:{}:{}:{}", parts[0], provider, location.name));
      }
      provider = location.provider;
      const std::string place = fmt::format("{}:{}:{}", binary.name, provider, location.name);
      if (pattern.is_listing && !hooks.empty() && hooks.back().name.ends_with(place)) continue;
      if (!pattern.is_listing) require_no_op(file, location);
      const hook::UserCode code{binary.path, location.offset, location.semaphore,
                                location.operands};
      hooks.push_back(pattern.hook(hook::Uprobe{code}, place));
    }
  }
  if (others.empty()) throw MissingProbe(fmt::format("`{}` has no USDT probes", parts[0]));
  if (hooks.empty()) {
    const std::string near = suggest(parts.back(), others);
    throw MissingProbe(fmt::format("no USDT probe matches `{}`", pattern.text),
                       !near.empty() && !names_provider
                           ? near
                           : fmt::format("list them with -l 'usdt:{}:*'", parts[0]));
  }
  return hooks;
}

// The operands are "SIZE@OPERAND", with a negative size for a signed value and `f` for a float.
Node usdt_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& /*environment*/) {
  std::vector<std::string> operands;
  for (const std::string& word : split(hook.as<hook::UserCode>()->operands, ' ')) {
    if (!operands.empty() && operands.back().ends_with(',')) {
      operands.back() += word;  // arm64 has spaces inside brackets
    } else if (!word.empty()) {
      operands.push_back(word);
    }
  }
  if (index >= operands.size()) {
    throw Error(fmt::format("{} has {} argument{}, so there is no arg{}", hook.name,
                            operands.size(), operands.size() == 1 ? "" : "s", index));
  }
  const std::string& operand = operands[index];
  const size_t at = operand.find('@');
  const long size = at != std::string::npos ? strtol(operand.c_str(), nullptr, 10) : 8;
  const uint32_t width = std::abs(size);
  if (width != 1 && width != 2 && width != 4 && width != 8) {
    throw Error(
        fmt::format("cannot read arg{} of {}, which has {} bytes", index, hook.name, width));
  }
  if (operand.find("f@") != std::string::npos) {
    throw Error(fmt::format("arg{} of {} is a float, which probes cannot use", index, hook.name));
  }
  return build::convert(operand_value(hook, operand.substr(at + 1), Type::integer(width, size < 0)),
                        Type::integer(8, size < 0));
}

}  // namespace

extern const Provider usdt_provider = {
    .help = {.name = "usdt",
             .aliases = {"U"},
             .syntax = "usdt:BINARY:[PROVIDER:]NAME",
             .summary = "A static probe of a program or library, with its arguments in argN.",
             .example = "usdt:libstdc++:libstdcxx:throw { @[comm] = count(); }"},
    .resolve = resolve_usdt,
    .numbered_argument = usdt_argument,
    .context_value = register_context,
    .guard = "__uprobe_fires",
};

}  // namespace corescope
