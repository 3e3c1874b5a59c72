// A provider implements one kind of probe, such as `kprobe`. It turns a pattern into hooks, and
// says where the arguments of each hook are. It is one file, with a row in providers.cpp.
//
// Everything here throws an Error without a span.
#pragma once

#include <optional>
#include <span>

#include "frontend/program/hook.h"
#include "frontend/program/node.h"
#include "frontend/program/settings.h"
#include "frontend/types/btf_types.h"
#include "system/base/diagnostics.h"
#include "system/kernel/kernel.h"

namespace corescope {

struct ProbeEnvironment {
  Kernel& kernel;
  const Target& target;
  const Settings& settings;
  bool unsafe = false;  // --unsafe
  // Nobody will read why a probe is missing, so the search for a reason and a remedy is skipped.
  bool ignores_missing = false;
};

// A well-formed pattern that matches nothing, or a kind of probe that this kernel lacks.
struct MissingProbe : Error {
  using Error::Error;
};

// A kind of probe that a run passes over, such as a script's tests.
struct IgnoredKind {
  std::string_view name;
  const char* warning = nullptr;  // with its help, if the user should hear of it
  const char* help = nullptr;
};
const IgnoredKind* ignored_kind(std::string_view pattern);

// `pattern` is as a script spells it, with `$1` and `${name}` already replaced. Never empty.
std::vector<Hook> resolve_probe(const std::string& pattern, const ProbeEnvironment& environment);

// A cheaper hook for the same event, if there is one. It has either all the named arguments of
// `hook`, with the same types and values, or none. Its kernel stack and its `ctx` differ.
std::optional<Hook> fast_path(const Hook& hook, const ProbeEnvironment& environment);

struct Argument {
  std::string name;
  Node value;
  std::string declaration;  // in C, for listings
  bool is_uniform = false;  // the same in every hook of this provider and kind
  std::string problem;  // why it has no `value`, as the end of a sentence about it; usually empty
};

// The fields of `args`; nothing where the hook has no `args` at all. A tracepoint's `common_`
// fields are among them.
std::optional<std::vector<Argument>> named_arguments(const Hook& hook,
                                                     const ProbeEnvironment& environment);
Node numbered_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& environment);
Node return_value(const Hook& hook, const ProbeEnvironment& environment);
Node register_value(const Hook& hook, const std::string& name);
// `ctx`: a typed ContextAddress, whose fields the checker reads with Context.
Node context_value(const Hook& hook, const ProbeEnvironment& environment);
// The whole raw record of a classic tracepoint, as a buffer; of a system call's fast path, as a
// tuple of its words.
Node tracepoint_record(const Hook& hook, const ProbeEnvironment& environment);
// Whether numbered_argument is the same for every hook of this one's provider and kind.
bool has_uniform_arguments(const Hook& hook);

// A type that only this hook's own code describes: in its binary's DWARF, or its module's BTF.
std::optional<Type> find_probe_type(const Hook& hook, std::string_view name,
                                    const ProbeEnvironment& environment);

struct ListedProbe {
  std::string name;
  std::vector<std::string> arguments;  // the lines that -lv adds
};
std::string listing_of(const std::vector<ListedProbe>& probes, bool verbose);

// The lines of -l and, with `verbose`, of -lv, for the providers' probes and for `events`. Also
// lists a type, for "struct x".
std::string list_probes(const std::string& pattern, bool verbose,
                        const std::vector<ListedProbe>& events,
                        const ProbeEnvironment& environment);

struct ProviderHelp {
  std::string_view name;
  std::vector<std::string_view> aliases;
  std::string_view syntax;
  std::string_view summary;
  std::string_view example;
};
std::vector<ProviderHelp> provider_help();

}  // namespace corescope
