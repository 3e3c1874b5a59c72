#include "runtime/timeline/states.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>

namespace corescope {
namespace {

// A state belongs to the first family that has a word of its name. A family has a second colour for
// a picture with two of its states.
struct StateFamily {
  std::string_view words;  // between spaces
  StateKind kind;
  std::array<const char*, 2> colours;
};

// Work is a calm green, and waits are strong and darker, so that they stand out in grey too.
constexpr StateFamily state_families[] = {
    {" queued queue runnable preempted ", StateKind::other, {"#e8590c", "#b33c00"}},
    {" wakeup ", StateKind::other, {"#f59f00", "#c77c00"}},
    {" throttled budget ", StateKind::other, {"#d6249f", "#8f1a6b"}},
    {" disk io ", StateKind::other, {"#1c64d9", "#123f8c"}},
    {" reclaim memory ", StateKind::other, {"#7b3fe4", "#50269c"}},
    {" uninterruptible blocked lock ", StateKind::other, {"#c9182b", "#80101c"}},
    {" sleeping sleep asleep idle ", StateKind::quiet, {"#e4e9ef", "#eee9dc"}},
    {" stopped ", StateKind::quiet, {"#c9ccd1", "#d9d2c5"}},
    {" running busy working computing ", StateKind::working, {"#69bf8e", "#a3d18a"}},
};

// For states of no family.
constexpr std::array spare_colours{"#0b9bb5", "#a9702b", "#e879a6", "#c9b200",
                                   "#5c6bc0", "#4d7c0f", "#52606d"};

// "WaitingForDiskIO" gives " waiting ", " for ", " disk " and " io ".
std::vector<std::string> words_of_state(const std::string& name) {
  std::vector<std::string> words;
  unsigned char previous = ' ';
  for (const unsigned char letter : name) {
    if (std::isalpha(letter) != 0) {
      const bool is_hump = std::isupper(letter) != 0 && std::islower(previous) != 0;
      if (std::isalpha(previous) == 0 || is_hump) words.emplace_back(" ");
      words.back() += static_cast<char>(std::tolower(letter));
    }
    previous = letter;
  }
  for (std::string& word : words) word += ' ';
  return words;
}

const StateFamily* family_of(const std::string& state) {
  const std::vector<std::string> words = words_of_state(state);
  for (const StateFamily& family : state_families) {
    for (const std::string& word : words) {
      if (family.words.find(word) != std::string_view::npos) return &family;
    }
  }
  return nullptr;
}

}  // namespace

std::vector<StateKind> kinds_of(const std::vector<std::string>& states) {
  std::vector<StateKind> kinds;
  for (const std::string& state : states) {
    const StateFamily* family = family_of(state);
    kinds.push_back(family != nullptr ? family->kind : StateKind::other);
  }
  return kinds;
}

const char* ink_on(const std::string& colour) {
  if (!colour.starts_with('#')) return "black";
  const auto part = [&](size_t at) { return std::stoi(colour.substr(at, 2), nullptr, 16); };
  // The weights are those of luma in television.
  return 0.299 * part(1) + 0.587 * part(3) + 0.114 * part(5) < 128 ? "white" : "black";
}

bool StateColours::is_taken(const std::string& colour) const {
  return std::ranges::any_of(given_, [&](const auto& each) { return each.second == colour; });
}

const std::string& StateColours::of(const std::string& state) {
  if (const auto found = given_.find(state); found != given_.end()) return found->second;
  const StateFamily* family = family_of(state);
  std::vector<std::string> choices;
  if (family != nullptr) choices.assign(family->colours.begin(), family->colours.end());
  const bool is_quiet = family != nullptr && family->kind == StateKind::quiet;
  if (!is_quiet) choices.insert(choices.end(), spare_colours.begin(), spare_colours.end());
  const auto free = std::ranges::find_if(choices, [&](const auto& one) { return !is_taken(one); });
  if (free != choices.end()) return given_[state] = *free;
  // Steps of the golden angle keep any number of hues apart.
  const size_t hue = given_.size() * 137 % 360;
  return given_[state] = fmt::format("hsl({}, 55%, {}%)", hue, is_quiet ? 92 : 50);
}

}  // namespace corescope
