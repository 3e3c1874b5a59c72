// What a provider's file defines, and the pieces that several of them share. A provider has a row
// in the table in providers.cpp.
#pragma once

#include "frontend/probes/providers.h"

namespace corescope {

struct Pattern {
  const Provider* provider = nullptr;
  std::string text;  // as the script spells it
  // What follows the provider's name, split at single colons. Quotes are gone, and `::` is kept.
  std::vector<std::string> parts;
  bool is_listing = false;  // for -l, so a missing number or a trailing `*` means "any"

  // The Error for a pattern that does not follow the provider's syntax.
  Error malformed(const std::string& problem = "") const;
  // A decimal or hexadecimal number, perhaps with `_` or an exponent. Throws `malformed`.
  uint64_t number(const std::string& part) const;
  // The MissingProbe for a name that is none of `candidates`.
  MissingProbe missing(const std::string& name, const std::vector<std::string>& candidates) const;
  // A hook of this provider, named "provider:`place`", that knows if it came from a wildcard.
  Hook hook(HookSite site, const std::string& place) const;
};

using Arguments = std::vector<Argument>;

// A provider fills in the functions that make sense for its probes. One with no `return_value`, for
// example, makes `retval` an error.
struct Provider {
  ProviderHelp help;
  // If nothing matches, this gives an empty list, or throws a MissingProbe that says more.
  std::vector<Hook> (*resolve)(const Pattern&, const ProbeEnvironment&) = nullptr;
  std::optional<Arguments> (*named_arguments)(const Hook&, const ProbeEnvironment&) = nullptr;
  Node (*numbered_argument)(const Hook&, uint32_t index, const ProbeEnvironment&) = nullptr;
  Node (*return_value)(const Hook&, const ProbeEnvironment&) = nullptr;
  Node (*context_value)(const Hook&, const ProbeEnvironment&) = nullptr;
  std::optional<Hook> (*fast_path)(const Hook&, const ProbeEnvironment&) = nullptr;
  // For a probe whose registers are not simply those of the context. Nothing for one that is.
  std::optional<Node> (*special_register)(const Hook&, uint32_t offset) = nullptr;
  // A function of stdlib/ that decides whether a block runs, given a number for the block.
  std::string_view guard;
  bool has_uniform_arguments = false;
  bool is_listed = false;  // by a bare -l, and by a pattern that names no provider
};

std::span<const Provider* const> all_providers();
bool is_available(const Provider& provider, const Kernel& kernel);  // a recording has few kinds
// The result's `provider` is null if no provider has the pattern's first word as its name.
Pattern parse_pattern(const std::string& text);

// The context as a pointer to one of the kernel's structs.
Node typed_context(const std::string& record, const ProbeEnvironment& environment);

}  // namespace corescope
