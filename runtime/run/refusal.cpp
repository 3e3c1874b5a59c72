#include "runtime/run/refusal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/kernel/features.h"

namespace corescope {
namespace {

struct KnownCause {
  std::string_view words;  // of the verifier
  const char* message;
  const char* help;
  bool may_be_lockdown = false;
};

constexpr const char* too_complex = "this probe is too complex for the kernel's verifier";
constexpr const char* simplify =
    "split it into smaller probes, or use fewer branches and `unroll`s";
constexpr const char* forbidden = "this kernel does not allow this operation in this kind of probe";
constexpr const char* use_another = "use another kind of probe, or a newer kernel";
constexpr KnownCause known_causes[] = {
    {"bpf_override_return", "this kernel cannot override a function's result",
     "it takes a kernel built with CONFIG_BPF_KPROBE_OVERRIDE, which Debian's are not"},
    {"program is too large", too_complex, simplify},
    {"too complex", too_complex, simplify},
    {"the limit on cost or memory", too_complex, simplify},
    {"unknown opcode 06", "this probe passes the limit of 16000 instructions of kernels before 6.6",
     simplify},
    {"unknown func", forbidden, use_another, true},
    {"invalid func", forbidden, use_another, true},
    {"cannot use helper", forbidden, use_another, true},
    {"not allowed in probe", forbidden, use_another, true},
};

// Finds `prefix` in a log and gives the number that follows it, such as the 3 of "prog 'entry_3'".
// It gives nothing unless the number is less than `size`.
std::optional<size_t> index_after(std::string_view text, std::string_view prefix, size_t size) {
  const size_t index = labelled_number<size_t>(text, prefix).value_or(size);
  return index < size ? std::optional(index) : std::nullopt;
}

// Finds the script's line at which the verifier stopped. The log quotes each source line, after ";
// ", before that line's instructions. Newer kernels add " @ file:line" to the quote.
Span last_quoted_line(const Program& program, std::string_view log) {
  const size_t at = log.rfind("\n; ");
  if (at == std::string_view::npos) return {};
  const std::string_view quote = log.substr(at + 3, log.find('\n', at + 1) - at - 3);
  const auto site = std::ranges::find_if(program.sites, [&](const Span& span) {
    if (span.source == nullptr) return false;
    const std::string_view line = span.line_text();
    return quote.ends_with(fmt::format(":{}", span.line())) ||
           quote == line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  });
  return site != program.sites.end() ? *site : Span{};
}

// Gives the line that says why the verifier stopped. The newest kernels add a long report after it.
std::string verdict(std::string_view log) {
  log = log.substr(0, log.rfind("\nVerification failed: "));
  constexpr size_t tail = 2048;
  std::vector<std::string> lines = split(log.substr(log.size() - std::min(log.size(), tail)), '\n');
  std::erase_if(lines, [](const std::string& line) {
    return line.empty() || line.starts_with("processed ") || line.starts_with("verification time");
  });
  return lines.empty() ? "" : lines.back();
}

}  // namespace

Error cannot_load(int error) {
  const char* help = "run it with -v for the kernel's own words";
  if (error == EMFILE) help = "raise the limit on open files with `ulimit -n`";
  if (error == ENOMEM) help = "free some memory, or lower max_map_keys or perf_rb_pages";
  if (error == EPERM) help = "it needs root outside any user namespace, and no kernel lockdown";
  return Error(fmt::format("cannot load the script into the kernel: {}", strerror(error)), help);
}

Error explain_refused_map(const Program& program, const KernelMap& map, int error) {
  if (error == EMFILE) return cannot_load(error);
  if (std::optional<Error> too_old = find_missing_features()) return *too_old;
  if (!map.owner || error == EPERM) return cannot_load(error);
  const Map& owner = program.maps[*map.owner];
  return {owner.span,
          fmt::format("the kernel cannot make {} with {} keys: {}", owner.name, owner.capacity,
                      strerror(error)),
          "use fewer or smaller keys"};
}

Error explain_refusal(const Program& program, int error, std::string_view libbpf_warnings,
                      std::string_view verifier_log) {
  // libbpf tests whether the kernel supports global data. If that test runs out of descriptors,
  // libbpf does not create the map, and the log then complains about the missing map. Since
  // libbpf 1.4, the program gets a placeholder for that map, and the verifier complains instead.
  if (error == EMFILE || verifier_log.find("but wasn't created") != std::string_view::npos ||
      verifier_log.find("is not pointing to valid bpf_map") != std::string_view::npos) {
    return cannot_load(EMFILE);
  }
  if (std::optional<Error> too_old = find_missing_features()) return *too_old;

  Span span = last_quoted_line(program, verifier_log);
  std::string subject = "this";
  const auto& entries = program.kernel_entries;
  if (const auto index = index_after(libbpf_warnings, "prog 'entry_", entries.size())) {
    const Case& first = entries[*index].cases.front();
    if (span.source == nullptr) span = program.handlers[first.handlers.front()].span;
    subject = program.hooks[first.hooks.front()].name;
  }
  const std::string cause = verdict(verifier_log);
  if (cause.empty()) {
    if (error == E2BIG) return {span, too_complex, simplify};
    if (span.source == nullptr) return cannot_load(error);
    return {span, fmt::format("the kernel refuses {}: {}", subject, strerror(error)), use_another};
  }
  for (const KnownCause& known : known_causes) {
    if (cause.find(known.words) == std::string::npos) continue;
    if (const auto lockdown = known.may_be_lockdown ? find_lockdown() : std::nullopt)
      return {span, lockdown->what(), lockdown->help};
    return {span, fmt::format("{} ({})", known.message, cause), known.help};
  }
  return {span, fmt::format("the kernel's verifier refuses {}: {}", subject, cause),
          "if the script is right, this is a bug in corescope; -v shows the verifier's log"};
}

}  // namespace corescope
