#include "frontend/probes/user/return_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "frontend/probes/user/linked_libraries.h"
#include "frontend/probes/user/probe_tag.h"
#include "system/base/child_process.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/binaries/function_exits.h"
#include "system/binaries/go_conventions.h"
#include "system/binaries/modules/modules.h"
#include "system/binaries/probe_sites.h"

namespace corescope {
namespace {

// Nearly every process calls these all the time, so probes in them would slow the whole machine.
bool is_language_runtime(const MachineCode& code) {
  return std::ranges::any_of(
      std::array{"libc.so", "libc.musl", "libm.so", "libstdc++.so", "libc++", "ld-linux"},
      [&](const char* start) { return code.linking().soname.starts_with(start); });
}

bool returns_first_argument(std::string_view name) {
  return name == "memset" || name == "memcpy" || name == "memmove";
}

// A library reaches its own indirect functions through slots that have only their resolver's
// address.
std::string name_of_slot(const MachineCode& code, const DynamicLinking::Slot& slot) {
  if (!slot.symbol.empty() || !slot.is_chosen_at_run_time) return slot.symbol;
  for (const auto& [name, function] : code.linking().exported_functions) {
    if (function.address == slot.address && !name.starts_with('_')) return name;
  }
  return "";
}

constexpr size_t most_followed_functions = 256;

// What the plans for the functions of one binary share.
class CodeSurvey {
 public:
  explicit CodeSurvey(const ProbeEnvironment& environment)
      : environment(environment), libraries(environment.target) {}

  const FunctionExits& exits_of(const MachineCode& code, uint64_t entry) {
    const auto [exits, is_new] = exits_.try_emplace({&code, entry});
    if (!is_new) return exits->second;
    IsFrameless& is_frameless = frame_states_[&code];
    if (!is_frameless) is_frameless = read_frame_states(code.path());
    return exits->second = find_exits(code, is_frameless, entry);
  }

  const ProbeEnvironment& environment;
  LinkedLibraries libraries;

 private:
  std::map<std::pair<const MachineCode*, uint64_t>, FunctionExits> exits_;
  std::map<const MachineCode*, IsFrameless> frame_states_;
};

// Follows one function and, breadth first, all that it reaches by tail calls.
class TailCallWalk {
 public:
  TailCallWalk(CodeSurvey& survey, const MachineCode& code, uint64_t entry)
      : survey_(survey), own_{&code, entry, 0} {
    obstacle_ = obstacle_in(own_);
    if (!obstacle_.empty()) return;
    is_shared_ = exits_of(own_).is_shared;
    if (is_shared_ && !watch_entry(own_, probe_tag::shared_entry)) {
      obstacle_ = "shares its exits with other functions, and can take no probe at its entry";
      return;
    }
    for (reach(own_); !queue_.empty(); queue_.pop_front()) visit(queue_.front());
    if (reached_.size() > most_followed_functions) {
      obstacle_ =
          fmt::format("reaches more than {} functions by tail calls", most_followed_functions);
      breakpoints_.clear();
    }
  }

  ReturnPlan plan() const {
    ReturnPlan plan{.obstacle = obstacle_};
    for (const auto& [place, breakpoint] : breakpoints_) plan.breakpoints.push_back(breakpoint);
    // Where no callee returns, as when they all abort, there is nothing to keep track of.
    if (!plan.has_marks()) {
      std::erase_if(plan.breakpoints, [](const hook::Breakpoint& one) {
        return (one.tag & probe_tag::own_return) == 0;
      });
    }
    return plan;
  }

 private:
  struct Function {
    const MachineCode* code;
    uint64_t entry;
    uint32_t depth;  // the number of tail calls that lead to it

    std::pair<const MachineCode*, uint64_t> key() const { return {code, entry}; }
    Function callee(uint64_t address) const { return {code, address, depth + 1}; }
  };

  const FunctionExits& exits_of(const Function& function) {
    return survey_.exits_of(*function.code, function.entry);
  }

  static std::string jumps_to(const Function& callee, const std::string& reason) {
    const std::string name(callee.code->name_at(callee.entry));
    return fmt::format("ends by jumping to {}, which {}",
                       name.empty() ? fmt::format("the code at {:#x}", callee.entry)
                                    : fmt::format("`{}`", demangle(name.c_str(), false)),
                       reason);
  }

  // Why a function's exits cannot be watched, or "". A probe on a conditional jump does not know
  // whether it is taken, so it cannot count a loss: the callees of such jumps must be watched too.
  std::string obstacle_in(const Function& first) {
    std::set seen = {first.key()};
    for (std::vector pending = {first}; !pending.empty();) {
      const Function function = pending.back();
      pending.pop_back();
      const FunctionExits& exits = exits_of(function);
      const std::string obstacle = function.depth > 0 && exits.has_irregular_return
                                       ? "changes its return address"
                                       : exits.obstacle;
      if (!obstacle.empty())
        return function.depth == first.depth ? obstacle : jumps_to(function, obstacle);
      for (const TailCall& call : exits.tail_calls) {
        const Function callee = function.callee(call.target);
        if (call.is_conditional && seen.insert(callee.key()).second) pending.push_back(callee);
      }
    }
    return "";
  }

  void reach(const Function& function) {
    if (reached_.size() <= most_followed_functions && reached_.insert(function.key()).second) {
      queue_.push_back(function);
    }
  }

  bool is_own(const Function& function) const { return function.depth == 0 && !is_shared_; }
  uint32_t return_tag(const Function& function) const {
    return is_own(function) ? probe_tag::own_return : probe_tag::callee_return;
  }
  uint32_t tail_call_tag(const Function& function) const {
    return is_own(function) ? probe_tag::own_tail_call : probe_tag::callee_tail_call;
  }

  bool is_for_target_only(const MachineCode& code) const {
    return &code != own_.code && is_language_runtime(code);
  }

  void put(const Function& function, uint64_t address, uint32_t tag) {
    const hook::Breakpoint fresh{
        .path = function.code->path(),
        .offset = function.code->file().offset_of(address).value_or(0),
        .rank = function.depth + 1};  // so a callee returns before its caller
    const std::vector<uint32_t> everywhere = {0};
    for (const uint32_t pid :
         is_for_target_only(*function.code) ? survey_.environment.target.pids : everywhere) {
      hook::Breakpoint& one =
          breakpoints_.try_emplace({fresh.path, fresh.offset, pid}, fresh).first->second;
      one.tag |= tag;
      one.pid = pid;
    }
  }

  void lose_sight(const Function& function, const TailCall& call, const std::string& reason) {
    obstacle_ = function.depth == 0 ? reason : jumps_to(function, reason);
    put(function, call.address, return_tag(function) | probe_tag::out_of_sight);
  }

  static std::optional<ProbeSite> entry_site(const Function& function) {
    return probe_site_for(*function.code, past_stack_check(*function.code, function.entry));
  }

  bool watch_entry(const Function& function, uint32_t tag) {
    const std::optional<ProbeSite> site = entry_site(function);
    if (!site) return false;
    const MachineCode& code = *function.code;
    const bool is_start =
        code.range_at(function.entry).value_or(CodeRange{}).start == function.entry;
    const bool runs_once = is_start && !code.loops_to_entry(past_stack_check(code, function.entry));
    put(function, site->address, tag | (runs_once ? probe_tag::runs_once : 0));
    return true;
  }

  void follow(const Function& callee) {
    const bool is_circle = callee.key() == own_.key();
    watch_entry(is_circle ? own_ : callee,
                is_circle ? probe_tag::circle_entry : probe_tag::callee_entry);
    reach(callee);
  }

  void visit(const Function& function) {
    const FunctionExits& exits = exits_of(function);
    for (const uint64_t address : exits.returns) put(function, address, return_tag(function));
    for (const TailCall& call : exits.tail_calls) {
      if (call.target == 0) {
        visit_indirect(function, call);
        continue;
      }
      const Function callee = function.callee(call.target);
      if (const std::string obstacle = obstacle_in(callee); !obstacle.empty()) {
        lose_sight(function, call, jumps_to(callee, obstacle));
        continue;
      }
      put(function, call.address, tail_call_tag(function));
      follow(callee);
    }
  }

  // All that the loader may put in a slot. For an indirect function those are its versions.
  std::vector<Function> choices_for(const Function& function, const DynamicLinking::Slot& slot) {
    using Definition = LinkedLibraries::Definition;
    const std::string& path = function.code->path();
    std::vector<Function> choices;
    for (const auto& [file, definition] :
         slot.symbol.empty()
             ? std::vector{Definition{path, {slot.address, slot.is_chosen_at_run_time}}}
             : survey_.libraries.definitions(path, slot.symbol)) {
      const MachineCode& code = machine_code(file);
      for (const uint64_t entry : definition.is_indirect ? find_versions(code, definition.address)
                                                         : std::vector{definition.address}) {
        choices.push_back({&code, entry, function.depth + 1});
      }
    }
    return choices;
  }

  void visit_indirect(const Function& function, const TailCall& call) {
    const auto& slots = function.code->linking().slots;
    const auto slot = slots.find(call.slot);
    if (slot == slots.end()) {
      return lose_sight(
          function, call,
          fmt::format("may end by jumping through a pointer, at {:#x}", call.address));
    }
    const std::string name = name_of_slot(*function.code, slot->second);
    if (survey_.environment.settings.early_returns && returns_first_argument(name)) {
      return put(function, call.address, return_tag(function) | probe_tag::early_return);
    }
    std::string problem = "whose code is only known at run time";
    bool is_followed = false;
    for (const Function& callee : choices_for(function, slot->second)) {
      if (is_for_target_only(*callee.code) && survey_.environment.target.pids.empty()) {
        problem =
            "which is probed only in the process of -p or -c, so as not to slow down all others";
      } else if (const std::string obstacle = obstacle_in(callee); !obstacle.empty()) {
        problem = "which " + obstacle;
      } else if (entry_site(callee)) {
        follow(callee);
        is_followed = true;
      }
    }
    if (is_followed)
      return put(function, call.address, tail_call_tag(function) | probe_tag::bound_by_loader);
    const std::string callee = name.empty() ? "a function" : "`" + demangle(name.c_str()) + "`";
    lose_sight(function, call, fmt::format("ends by jumping to {}, {}", callee, problem));
  }

  CodeSurvey& survey_;
  Function own_;
  bool is_shared_ = false;
  std::deque<Function> queue_;
  std::set<std::pair<const MachineCode*, uint64_t>> reached_;
  std::map<std::tuple<std::string, uint64_t, uint32_t>, hook::Breakpoint> breakpoints_;
  std::string obstacle_;
};

// A plan crosses from the child as fields that each end in a NUL: the obstacle, the number of
// breakpoints, and five fields for each of them.
std::string encode_plan(const ReturnPlan& plan) {
  std::string text = fmt::format("{1}{0}{2}{0}", '\0', plan.obstacle, plan.breakpoints.size());
  for (const hook::Breakpoint& one : plan.breakpoints) {
    text += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}", '\0', one.path, one.offset, one.tag,
                        one.rank, one.pid);
  }
  return text;
}

ReturnPlan decode_plan(std::vector<std::string>::const_iterator& field) {
  ReturnPlan plan{.obstacle = *field++};
  plan.breakpoints.resize(parse_number<uint64_t>(*field++).value());
  for (hook::Breakpoint& one : plan.breakpoints) {
    one.path = *field++;
    one.offset = parse_number<uint64_t>(*field++).value();
    one.tag = parse_number<uint64_t>(*field++).value();
    one.rank = parse_number<uint64_t>(*field++).value();
    one.pid = parse_number<uint64_t>(*field++).value();
  }
  return plan;
}

}  // namespace

bool ReturnPlan::sees_returns() const {
  return std::ranges::any_of(breakpoints, [](const hook::Breakpoint& one) {
    return (one.tag & (probe_tag::own_return | probe_tag::callee_return)) != 0 &&
           (one.tag & probe_tag::out_of_sight) == 0;
  });
}

bool ReturnPlan::has_marks() const {
  return std::ranges::any_of(breakpoints, [](const hook::Breakpoint& one) {
    return (one.tag &
            (probe_tag::callee_return | probe_tag::circle_entry | probe_tag::bound_by_loader)) != 0;
  });
}

std::optional<hook::Breakpoint> kernel_return_probe(const MachineCode& code, uint64_t entry) {
  const std::optional<ProbeSite> site = probe_site_for(code, entry);
  if (!site) return std::nullopt;
  const uint64_t address = quickest_site(code, site->address, UINT32_MAX);
  return hook::Breakpoint{.path = code.path(),
                          .offset = code.file().offset_of(address).value_or(0),
                          .tag = probe_tag::own_return | probe_tag::has_returned,
                          .replaces_return_address = true};
}

std::vector<ReturnPlan> plan_returns(const MachineCode& code, const std::vector<uint64_t>& entries,
                                     const ProbeEnvironment& environment) {
  if (entries.empty()) return {};
  const std::string reply = run_in_child("the reader of " + code.path() + "'s code", [&] {
    limit_this_child(uint64_t{8} << 30, 120);
    CodeSurvey survey(environment);
    std::string text;
    for (const uint64_t entry : entries)
      text += encode_plan(TailCallWalk(survey, code, entry).plan());
    return text;
  });
  const std::vector<std::string> fields = split(reply, '\0');
  std::vector<ReturnPlan> plans(entries.size());
  auto field = fields.begin();
  for (ReturnPlan& plan : plans) plan = decode_plan(field);
  return plans;
}

}  // namespace corescope
