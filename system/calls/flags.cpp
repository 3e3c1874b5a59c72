#include "system/calls/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>

#include "system/base/text.h"
#include "system/calls/flag_sets.h"

namespace corescope {
namespace {

constexpr uint64_t all_bits = ~uint64_t{0};

// A number has this name if `bits & mask` is `value`.
struct NamedBits {
  std::string name;
  uint64_t value;
  uint64_t mask;
};

std::optional<uint64_t> c_number(const std::string& text) {
  char* end = nullptr;
  const uint64_t number = strtoull(text.c_str(), &end, 0);
  return text.empty() || *end != '\0' ? std::nullopt : std::optional(number);
}

// Gives no names for a list that is not well formed.
std::vector<NamedBits> parse_flag_list(std::string_view list) {
  std::vector<NamedBits> names;
  uint64_t field = 0;  // the bits whose values are being named, or 0 among flags
  uint64_t next = 1;
  for (const std::string& word : split(list, ' ')) {
    if (word.empty()) continue;
    if (word == "|" || word[0] == '&') {
      field = word == "|" ? 0 : word == "&" ? all_bits : c_number(word.substr(1)).value_or(0);
      next = field != 0 ? 0 : 1;
      continue;
    }
    const size_t equals = word.find('=');
    const std::optional<uint64_t> value =
        equals == std::string::npos ? next : c_number(word.substr(equals + 1));
    if (!value || equals == 0) return {};
    const uint64_t mask = field != 0 ? field : *value != 0 ? *value : all_bits;
    names.push_back({word.substr(0, equals), *value, mask});
    next = field != 0 ? *value + (field & -field) : std::max<uint64_t>(*value << 1, 1);
  }
  return names;
}

std::string_view flag_list(std::string_view set, std::string_view processor) {
  const auto* known = std::ranges::find_if(flag_sets, [&](const FlagSet& one) {
    return one.name == set && (one.processor.empty() || one.processor == processor);
  });
  return known != std::end(flag_sets) ? known->words : set;
}

}  // namespace

std::vector<std::string> flag_set_names() {
  std::vector<std::string> names;
  for (const FlagSet& set : flag_sets) {
    if (set.processor.empty()) names.emplace_back(set.name);
  }
  return names;
}

// A lone word is taken for the name of a set, so that a misspelt one is noticed.
bool is_flag_set(std::string_view set) {
  const std::string_view list = flag_list(set, "");
  const bool is_list = list != set || set.find_first_of(" =") != std::string_view::npos;
  return is_list && !parse_flag_list(list).empty();
}

void append_flags(std::string& out, std::string_view set, uint64_t bits,
                  std::string_view processor) {
  thread_local std::map<std::string, std::vector<NamedBits>, std::less<>> parsed;
  const std::string_view list = flag_list(set, processor);
  auto names = parsed.find(list);
  if (names == parsed.end()) names = parsed.emplace(list, parse_flag_list(list)).first;

  const size_t start = out.size();
  uint64_t named = 0;
  for (const auto& [name, value, mask] : names->second) {
    if ((bits & mask) != value || (mask & named) != 0) continue;
    if (out.size() > start) out += '|';
    out += name;
    named |= mask;
  }
  const uint64_t rest = bits & ~named;
  if (rest != 0) out += fmt::format("{}{:#x}", out.size() > start ? "|" : "", rest);
  if (out.size() == start) out += '0';
}

}  // namespace corescope
