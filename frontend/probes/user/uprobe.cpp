// The providers `uprobe` and `uretprobe`. user_places.cpp finds the places that a probe names,
// return_plan.cpp chooses how to see a function return, and user_functions.cpp reads its values.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "frontend/probes/function_names.h"
#include "frontend/probes/registers.h"
#include "frontend/probes/user/miscounts.h"
#include "frontend/probes/user/probe_tag.h"
#include "frontend/probes/user/return_plan.h"
#include "frontend/probes/user/user_functions.h"
#include "frontend/probes/user/user_places.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/go_conventions.h"
#include "system/binaries/probe_sites.h"

namespace corescope {

extern const Provider uprobe_provider, uretprobe_provider;

namespace {

// Hooks of one provider share a block's code. So those that need other code get a provider of their
// own, which differs from the registered one in a single member.
template <auto Member>
const Provider* variant_of(const Provider& provider, auto value) {
  static std::map<decltype(value), Provider> variants;
  Provider& variant = variants.try_emplace(value, provider).first->second;
  variant.*Member = value;
  return &variant;
}

// Code that was checked for one hook must not read a register that another has lost.
const Provider* after_overwriting(const Provider& provider, uint32_t registers) {
  static std::map<std::pair<const Provider*, uint32_t>, Provider> copies;
  return registers == 0 ? &provider
                        : &copies.try_emplace({&provider, registers}, provider).first->second;
}

// "42", "40-45" or "*".
void read_lines(const Pattern& pattern, const std::string& text, UserSelector& selector) {
  const std::vector<std::string> ends = split(text, '-');
  const auto first = text == "*" ? 1 : parse_number<uint32_t>(ends.front());
  const auto last = text == "*" ? UINT32_MAX : parse_number<uint32_t>(ends.back());
  if (ends.size() > 2 || !first || !last || *first == 0 || *last < *first) {
    throw pattern.malformed(fmt::format("`{}` is not a line, nor a range of lines", text));
  }
  selector.first_line = *first;
  selector.last_line = *last;
}

// Gives the binary's name, and what the rest of the pattern selects in it.
std::pair<std::string, UserSelector> parse_uprobe(const Pattern& pattern) {
  std::vector<std::string> parts = pattern.parts;
  if (parts.size() == 1 && pattern.is_listing) parts.emplace_back("*");
  if (parts.size() < 2 || parts[0].empty() || parts.back().empty()) throw pattern.malformed();
  // BINARY@FILE:LINE is short for BINARY:*@FILE:LINE, unless the `@` belongs to a path.
  if (const size_t at = parts[0].rfind('@');
      at != std::string::npos && parts.size() == 2 && access(parts[0].c_str(), F_OK) != 0 &&
      parts[1].find_first_not_of("0123456789-*") == std::string::npos) {
    parts = {parts[0].substr(0, at), "*" + parts[0].substr(at), parts[1]};
  }
  UserSelector selector{.is_cpp = parts.size() > 2 && parts[1] == "cpp"};
  if (selector.is_cpp) parts.erase(parts.begin() + 1);
  std::string& name = selector.function = parts[1];
  if (const size_t at = name.find('@'); at != std::string::npos) {
    selector.file = name.substr(at + 1);
    name.erase(at);
    selector.wants_statements = parts.size() == 3;
    // In quotes, "f@file.c:42" is the function that has this line.
    const size_t colon = selector.file.rfind(':');
    if (selector.wants_statements) {
      read_lines(pattern, parts[2], selector);
    } else if (colon != std::string::npos) {
      read_lines(pattern, selector.file.substr(colon + 1), selector);
      selector.file.erase(colon);
    }
    if (selector.file.empty()) throw pattern.malformed();
  } else if (const size_t plus = name.rfind('+');
             plus != std::string::npos && isdigit(name[plus + 1])) {
    if (pattern.provider == &uretprobe_provider)
      throw pattern.malformed("a uretprobe takes no offset");
    selector.offset = pattern.number(name.substr(plus + 1));
    name.erase(plus);
  }
  if (name.empty() || parts[0].empty() || parts.size() != (selector.wants_statements ? 3 : 2))
    throw pattern.malformed();
  return {parts[0], selector};
}

// Makes the hooks of one pattern in one binary.
class UserHookMaker {
 public:
  UserHookMaker(const Pattern& pattern, const Binary& binary, const ProbeEnvironment& environment)
      : pattern_(pattern),
        binary_(binary),
        environment_(environment),
        code_(machine_code(binary.path)) {}

  void add_uprobes(const std::vector<UserPlace>& places) {
    for (UserPlace place : places) {
      const std::optional<ProbeSite> site = find_site(place);
      if (!site) continue;
      // DWARF says where the variables are at any instruction, but the arguments only at the entry.
      if (!place.is_entry) place.address = site->address;
      hook::Uprobe probe{site_of(place, site->address)};
      if (place.is_entry) probe.overwritten_registers = site->overwritten_registers;
      Hook& hook = add(probe, place);
      const Provider* provider = &uprobe_provider;
      if (code_.is_go(place.address)) {
        provider = variant_of<&Provider::numbered_argument>(uprobe_provider, &go_argument);
      } else if (is_changed_clone(place.symbol)) {
        provider = variant_of<&Provider::numbered_argument>(uprobe_provider, &clone_argument);
      }
      hook.provider = after_overwriting(*provider, probe.overwritten_registers);
    }
  }

  void add_uretprobes(std::vector<UserPlace> places) {
    std::erase_if(places, [&](const UserPlace& place) { return !is_called(place); });
    std::vector<uint64_t> entries;
    for (const UserPlace& place : places) entries.push_back(place.address);
    std::vector<ReturnPlan> plans = pattern_.is_listing
                                        ? std::vector<ReturnPlan>(places.size())
                                        : plan_returns(code_, entries, environment_);
    for (size_t index = 0; index < places.size(); index++)
      add_uretprobe(places[index], std::move(plans[index]));
  }

  std::vector<Hook> hooks;
  std::vector<Error> refusals;

 private:
  static std::string title(const UserPlace& place) {
    if (place.symbol.empty()) return fmt::format("the function at {:#x}", place.address);
    return fmt::format("`{}`", demangle(place.symbol.c_str(), false));
  }

  // The kernel refuses some instructions only when a process maps the file, and then in silence.
  std::optional<ProbeSite> find_site(const UserPlace& place) {
    const uint64_t address = probed_address(place);
    if (pattern_.is_listing) return ProbeSite{address};
    const std::optional<ProbeSite> site = probe_site_for(code_, address);
    // Whoever names one instruction wants the registers as they are there.
    if (site && (site->address == address || !place.is_exact || place.is_entry)) return site;
    const std::optional<Instruction> instruction = code_.instruction_at(address);
    refusals.emplace_back(
        fmt::format("the kernel cannot probe the instruction at {:#x}, in {}, without harm",
                    address, title(place)),
        instruction && instruction->flow == Instruction::Flow::next
            ? fmt::format("probe the next one, at {:#x}", instruction->end())
            : "probe an instruction before it");
    return std::nullopt;
  }

  bool is_called(const UserPlace& place) const {
    if (place.is_entry && place.symbol != "_start") return true;
    if (has_wildcard(pattern_.parts.back())) return false;
    if (place.is_entry) {
      throw Error("`_start` is not a function that is called",
                  fmt::format("probe its address with a uprobe: {:#x}", place.address));
    }
    const std::optional<CodeRange> range = code_.range_at(place.address);
    const std::string where = !place.symbol.empty() ? "is inside " + title(place)
                              : range ? fmt::format("is inside the one at {:#x}", range->start)
                                      : "is not known as one";
    throw Error(fmt::format("a uretprobe must be at the start of a function, and {:#x} {}",
                            place.address, where));
  }

  void add_uretprobe(const UserPlace& place, ReturnPlan plan) {
    const bool is_go = code_.is_go(place.address);
    const bool wants_kernels = !plan.obstacle.empty() || environment_.settings.kernel_returns;
    const std::optional<hook::Breakpoint> kernels = wants_kernels && environment_.unsafe && !is_go
                                                        ? kernel_return_probe(code_, place.address)
                                                        : std::nullopt;
    if (kernels) {
      warn_about_file(
          fmt::format("`{}` uses the kernel's uretprobe, as --unsafe allows; an exception through "
                      "it will crash the program",
                      pattern_.text));
      plan.breakpoints = {*kernels};
    } else if (!plan.obstacle.empty() && !plan.sees_returns()) {
      refusals.emplace_back(
          fmt::format("no return probe is safe on {}, which {}", title(place), plan.obstacle),
          is_go ? "probe the function that it jumps to, or its caller"
                : "probe its caller; or run with --unsafe to use the kernel's uretprobe, which "
                  "crashes a program that throws an exception through it or switches stacks");
      return;
    }
    const bool has_marks = plan.has_marks();
    Hook& hook = add(
        hook::Uretprobe{site_of(place, probed_address(place)), std::move(plan.breakpoints)}, place);
    if (has_marks) {
      hook.provider = variant_of<&Provider::guard>(
          uretprobe_provider, std::string_view("__function_or_callee_returns"));
    }
  }

  uint64_t probed_address(const UserPlace& place) const {
    return place.is_entry ? past_stack_check(code_, place.address) : place.address;
  }

  hook::UserCode site_of(const UserPlace& place, uint64_t address) const {
    const bool is_on_goroutine = follows_go_register_convention(code_, place.address);
    return {.path = binary_.path,
            .offset = code_.file().offset_of(address).value_or(0),
            .function = place.is_entry ? place.address : 0,
            .tag = probe_tag::of_function(place.address) |
                   (is_on_goroutine ? probe_tag::on_goroutine : 0)};
  }

  Hook& add(HookSite site, const UserPlace& place) {
    expect_questions_about(binary_.path, place.address,
                           !place.is_entry                  ? FunctionPoint::inside
                           : is_changed_clone(place.symbol) ? FunctionPoint::entry_of_clone
                                                            : FunctionPoint::entry);
    const std::string file = pattern_.is_listing ? path_in_probe(binary_.name) : binary_.name;
    Hook& hook = hooks.emplace_back(pattern_.hook(std::move(site), file + place.label));
    hook.func = place.symbol.empty() ? place.label.substr(1) : place.symbol;
    if (environment_.settings.cpp_demangle) hook.func = demangle(hook.func.c_str());
    return hook;
  }

  const Pattern& pattern_;
  const Binary& binary_;
  const ProbeEnvironment& environment_;
  const MachineCode& code_;
};

// Since glibc 2.34 these are empty shells, and their functions are in libc.
bool has_moved_into_libc(const Binary& binary) {
  return std::ranges::any_of(
      std::array{"libpthread", "libdl", "librt", "libutil"},
      [&](const char* shell) { return glob_match(fmt::format("*/{}.so*", shell), binary.name); });
}

// A wildcard passes over what cannot be probed, unless that is all that it matches.
void report_refusals(const Pattern& pattern, const std::vector<Error>& refusals, bool has_hooks) {
  if (refusals.empty()) return;
  const Error& first = refusals.front();
  if (!has_wildcard(pattern.text) || !has_hooks) throw Error(first);
  warn_about_file(fmt::format("`{}` passes over {} function{}: {}", pattern.text, refusals.size(),
                              refusals.size() == 1 ? "" : "s; the first", first.what()),
                  first.help);
}

std::vector<Hook> resolve_uprobe(const Pattern& pattern, const ProbeEnvironment& environment) {
  const bool is_return = pattern.provider == &uretprobe_provider;
  const auto [binary_name, selector] = parse_uprobe(pattern);
  if (binary_name == "*" && environment.target.processes.empty()) {
    throw Error("`*` stands for the binaries of one process", "name the process with -p or -c");
  }
  if (is_return && environment.settings.kernel_returns && !environment.unsafe) {
    throw Error("`kernel_returns` can crash the traced program", "run with --unsafe to allow it");
  }
  if (is_return && selector.wants_statements) throw pattern.malformed("a uretprobe takes no line");

  std::vector<Hook> hooks;
  std::vector<Error> refusals;
  const std::vector<Binary> binaries = find_binaries(binary_name, environment.target);
  for (const Binary& binary : binaries) {
    std::vector<UserPlace> places;
    try {
      places = find_places(pattern, binary, selector, environment);
    } catch (const MissingProbe&) {
      if (binaries.size() == 1) throw;
    }
    if (places.empty() && binaries.size() == 1) {
      if (!has_moved_into_libc(binary)) {
        if (environment.ignores_missing) break;
        throw no_such_place(binary, selector);
      }
      Pattern moved = pattern;
      moved.parts[0] = "libc";
      return resolve_uprobe(moved, environment);
    }
    UserHookMaker maker(pattern, binary, environment);
    is_return ? maker.add_uretprobes(places) : maker.add_uprobes(places);
    if (!maker.hooks.empty() && !pattern.is_listing && !selector.wants_statements) {
      const MachineCode& code = machine_code(binary.path);
      warn_of_miscounted_calls(code, places, is_return);
      if (environment.settings.warn_of_merged_functions) warn_of_merged_functions(code, places);
    }
    std::ranges::move(maker.hooks, std::back_inserter(hooks));
    std::ranges::move(maker.refusals, std::back_inserter(refusals));
  }
  report_refusals(pattern, refusals, !hooks.empty());
  std::ranges::sort(hooks, [](const Hook& left, const Hook& right) {
    return std::tie(left.name, left.as<hook::UserCode>()->offset) <
           std::tie(right.name, right.as<hook::UserCode>()->offset);
  });
  return hooks;
}

}  // namespace

const Provider uprobe_provider = {
    .help = {.name = "uprobe",
             .aliases = {"u"},
             .syntax = "uprobe:BINARY:[cpp:]FUNCTION[+OFFSET], uprobe:BINARY:ADDRESS, "
                       "uprobe:BINARY@FILE:LINE",
             .summary = "The entry of a function of a program or library, any instruction of it, "
                        "or a line of its source.",
             .example = "uprobe:libc:malloc /pid == target/ { @bytes = hist(arg0); }"},
    .resolve = resolve_uprobe,
    .named_arguments = user_arguments,
    .numbered_argument = user_argument,
    .context_value = register_context,
    .special_register = register_at_entry,
    .guard = "__uprobe_fires",
    .has_uniform_arguments = true,
};

const Provider uretprobe_provider = {
    .help = {.name = "uretprobe",
             .aliases = {"ur"},
             .syntax = "uretprobe:BINARY:[cpp:]FUNCTION",
             .summary = "The return from a function of a program or library.",
             .example = "uretprobe:libc:read /pid == target/ { @bytes = hist(retval); }"},
    .resolve = resolve_uprobe,
    .return_value = user_result,
    .context_value = register_context,
    .special_register = register_after_return,
    .guard = "__function_returns",
    .has_uniform_arguments = true,
};

}  // namespace corescope
