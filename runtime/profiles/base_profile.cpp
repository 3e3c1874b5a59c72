#include "runtime/profiles/base_profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// Whether a name has the form of an interpreted frame's, such as `serve@shop.py:24`.
bool ends_in_source_line(std::string_view name) {
  const size_t colon = name.rfind(':');
  return colon != std::string_view::npos && name.find('@') < colon &&
         parse_number<uint32_t>(name.substr(colon + 1));
}

// An edit moves the lines below it, which would make all their frames look new. So lines are left
// out of a comparison. A folded name also has `:` for each `;`.
std::string name_to_compare(std::string name) {
  if (ends_in_source_line(name)) name.erase(name.rfind(':'));
  std::ranges::replace(name, ';', ':');
  return name;
}

// A folded stack does not say which of its frames are the kernel's. This learns that from the new
// profile.
class Origins {
 public:
  explicit Origins(const Comparison& stacks) : stacks_(stacks) {
    for (const auto& [path, weights] : stacks) {
      for (const PathStep& step : path) known_[step.name].insert(step.origin);
    }
  }

  bool knows(const std::string& name) const { return known_.contains(name); }

  void append_frame(Path& path, const std::string& folded_name) const {
    const bool is_in_kernel = !path.empty() && path.back().origin == PathStep::kernel;
    PathStep::Origin guess = is_in_kernel ? PathStep::kernel : PathStep::user;
    if (ends_in_source_line(folded_name)) guess = PathStep::interpreted;
    PathStep& step = path.emplace_back(PathStep{name_to_compare(folded_name), guess});
    const auto found = known_.find(step.name);
    if (found == known_.end()) return;

    // A name such as `memcpy` can have two origins. Take the one that it has after these callers.
    const std::set<PathStep::Origin>& origins = found->second;
    for (const PathStep::Origin origin : origins) {
      step.origin = origin;
      if (origins.size() == 1 || begins_a_stack(path)) return;
    }
    if (origins.contains(guess)) step.origin = guess;
  }

 private:
  bool begins_a_stack(const Path& path) const {
    const auto next = stacks_.lower_bound(path);
    return next != stacks_.end() && std::ranges::mismatch(path, next->first).in1 == path.end();
  }

  const Comparison& stacks_;
  std::map<std::string, std::set<PathStep::Origin>> known_;
};

// Two builds of a program often have different names, such as shop-old and shop-new. If each
// profile has just one name at its root, this gives the new one, to stand for both.
const PathStep* renamed_root(const Profile& profile, const BaseProfile& base,
                             const Origins& origins) {
  const PathStep& root = profile.begin()->first.front();
  const std::string& old_name = base.stacks.front().frames.front();
  const auto has_old_name = [&](const BaseProfile::Stack& stack) {
    return stack.frames.front() == old_name;
  };
  const bool is_renamed = root.origin == PathStep::label &&
                          root == profile.rbegin()->first.front() && !origins.knows(old_name) &&
                          std::ranges::all_of(base.stacks, has_old_name);
  return is_renamed ? &root : nullptr;
}

}  // namespace

BaseProfile read_folded_profile(const std::string& path, std::string_view text) {
  BaseProfile base{.name = escaped(path.substr(path.rfind('/') + 1))};
  size_t number = 0;
  for (std::string& line : split(text, '\n')) {
    ++number;
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.empty()) continue;
    const size_t space = line.rfind(' ');
    const double weight = parse_number<double>(line.substr(space + 1)).value_or(-1);
    if (space == std::string::npos || space == 0 || !(weight >= 0 && weight <= 0x1p64)) {
      throw Error(fmt::format("{}:{}: this is not a folded stack, such as `main;parse;read 42`",
                              path, number),
                  "--base takes the output of -f folded, or a recording");
    }
    if (weight > 0) base.stacks.push_back({split(escaped(line.substr(0, space)), ';'), weight});
  }
  if (base.stacks.empty()) throw Error(path + " has no stacks to compare with");
  return base;
}

Comparison compare_profiles(const Profile& profile, const BaseProfile& base) {
  Comparison comparison;
  double total = 0, base_total = 0;
  for (const auto& [exact_path, weight] : profile) {
    Path path = exact_path;
    for (PathStep& step : path) step.name = name_to_compare(step.name);
    comparison[path].now += weight;
    total += static_cast<double>(weight);
  }
  if (profile.empty()) return comparison;  // there is no total to scale the base to

  for (const BaseProfile::Stack& stack : base.stacks) base_total += stack.weight;
  const Origins origins(comparison);
  const PathStep* root = renamed_root(profile, base, origins);
  for (const BaseProfile::Stack& stack : base.stacks) {
    Path path;
    for (const std::string& name : stack.frames) {
      origins.append_frame(path, path.empty() && root != nullptr ? root->name : name);
    }
    comparison[path].before += stack.weight / base_total * total;
  }
  return comparison;
}

}  // namespace corescope
