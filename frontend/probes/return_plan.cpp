#include "frontend/probes/return_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "frontend/probes/linked_libraries.h"
#include "frontend/probes/probe_tag.h"
#include "system/base/child_process.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/binaries/function_exits.h"
#include "system/binaries/go_conventions.h"
#include "system/binaries/modules/modules.h"

namespace corescope {
namespace {

// By their standards these throw nothing, call nothing of the program's and are no cancellation
// points, whichever library provides them. They are also too busy to be probed for a bystander.
constexpr std::string_view self_contained_functions[] = {"malloc",
                                                         "calloc",
                                                         "realloc",
                                                         "free",
                                                         "aligned_alloc",
                                                         "posix_memalign",
                                                         "strdup",
                                                         "strndup",
                                                         "memcpy",
                                                         "memmove",
                                                         "memset",
                                                         "memcmp",
                                                         "strlen",
                                                         "strcmp",
                                                         "strtol",
                                                         "strtoul",
                                                         "__errno_location",
                                                         "pthread_getspecific",
                                                         "pthread_mutex_lock",
                                                         "pthread_mutex_trylock",
                                                         "pthread_mutex_unlock",
                                                         "pthread_rwlock_unlock",
                                                         "pthread_cond_signal",
                                                         "pthread_cond_broadcast"};

bool is_self_contained(const std::string& name) {
  const bool is_operator_delete = name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv");
  return is_operator_delete || std::ranges::count(self_contained_functions, name) != 0;
}

constexpr size_t most_followed_functions = 64;

// What the plans for the functions of one binary share.
class CodeSurvey {
 public:
  explicit CodeSurvey(const Target& target) : libraries(target) {}

  const FunctionExits& exits_of(const MachineCode& code, uint64_t entry) {
    const auto [exits, is_new] = exits_.try_emplace({&code, entry});
    if (!is_new) return exits->second;
    IsFrameless& is_frameless = frame_states_[&code];
    if (!is_frameless) is_frameless = read_frame_states(code.path());
    return exits->second = find_exits(code, is_frameless, entry);
  }

  LinkedLibraries libraries;

 private:
  std::map<std::pair<const MachineCode*, uint64_t>, FunctionExits> exits_;
  std::map<const MachineCode*, IsFrameless> frame_states_;
};

// Follows one function and, breadth first, all that it reaches by tail calls.
class TailCallWalk {
 public:
  TailCallWalk(CodeSurvey& survey, const MachineCode& code, uint64_t entry) : survey_(survey) {
    reach({&code, entry, 0});
    for (; !queue_.empty() && !has_failed_; queue_.pop_front()) visit(queue_.front());
  }

  ReturnPlan plan() const {
    ReturnPlan plan{.obstacle = obstacle_};
    if (has_failed_) return plan;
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

    uint32_t return_tag() const {
      return depth == 0 ? probe_tag::own_return : probe_tag::callee_return;
    }
    uint32_t tail_call_tag() const {
      return depth == 0 ? probe_tag::own_tail_call : probe_tag::callee_tail_call;
    }
  };

  void reach(const Function& function) {
    if (!reached_.insert({function.code, function.entry}).second) return;
    if (reached_.size() > most_followed_functions) {
      has_failed_ = true;
      obstacle_ =
          fmt::format("reaches more than {} functions by tail calls", most_followed_functions);
    }
    queue_.push_back(function);
  }

  void explain(const Function& function, const std::string& reason) {
    const std::string name(function.code->name_at(function.entry));
    const std::string callee = name.empty() ? fmt::format("the code at {:#x}", function.entry)
                                            : fmt::format("`{}`", demangle(name.c_str(), false));
    obstacle_ = function.depth == 0
                    ? reason
                    : fmt::format("ends by jumping to {}, which {}", callee, reason);
  }

  void give_up(const Function& function, const std::string& reason) {
    explain(function, reason);
    has_failed_ = true;
  }

  void lose_sight(const Function& function, const TailCall& call, const std::string& reason) {
    explain(function, reason);
    put(function, call.address, function.return_tag() | probe_tag::out_of_sight);
  }

  void put(const Function& function, uint64_t address, uint32_t tag) {
    const bool replaces = (tag & probe_tag::has_returned) != 0;
    const hook::Breakpoint fresh{
        .path = function.code->path(),
        .offset = function.code->file().offset_of(address).value_or(0),
        .replaces_return_address = replaces,
        .rank = function.depth + 1};  // so a callee returns before its caller
    breakpoints_.try_emplace({fresh.path, fresh.offset, replaces}, fresh).first->second.tag |= tag;
  }

  void visit(const Function& function) {
    const FunctionExits& exits = survey_.exits_of(*function.code, function.entry);
    if (!exits.obstacle.empty()) return give_up(function, exits.obstacle);
    if (function.depth > 0) {
      if (exits.has_irregular_return) return give_up(function, "changes its return address");
      watch_entry(function);
    }
    for (const uint64_t address : exits.returns) put(function, address, function.return_tag());
    for (const TailCall& call : exits.tail_calls) {
      if (call.target == 0) {
        visit_indirect(function, call);
      } else {
        put(function, call.address, function.tail_call_tag());
        reach({function.code, call.target, function.depth + 1});
      }
    }
  }

  // An exception leaves a mark behind. The next call of the callee clears it, which takes an
  // instruction that runs only once in each call.
  void watch_entry(const Function& callee) {
    const MachineCode& code = *callee.code;
    const uint64_t body = past_stack_check(code, callee.entry);
    const bool is_start = code.range_at(callee.entry).value_or(CodeRange{}).start == callee.entry;
    const std::optional<Instruction> first = code.instruction_at(body);
    if (is_start && first && first->can_be_probed && !code.loops_to_entry(body)) {
      put(callee, body, probe_tag::callee_entry);
    }
  }

  void visit_indirect(const Function& function, const TailCall& call) {
    LinkedLibraries& libraries = survey_.libraries;
    const std::string& path = function.code->path();
    const auto& slots = libraries.linking_of(path).slots;
    const auto slot = slots.find(call.slot);
    if (slot == slots.end()) {
      return lose_sight(
          function, call,
          fmt::format("may end by jumping through a pointer, at {:#x}", call.address));
    }
    const auto& [name, address, is_chosen_at_run_time] = slot->second;
    const auto leave_to_kernel = [&] {
      put(function, call.address, function.return_tag() | probe_tag::has_returned);
    };
    if (is_self_contained(name)) return leave_to_kernel();
    const std::vector<LinkedLibraries::Definition> callees =
        name.empty()
            ? std::vector{LinkedLibraries::Definition{path, {address, is_chosen_at_run_time}}}
            : libraries.definitions(path, name);
    // glibc's indirect functions work on strings, memory and numbers, or read the clock.
    const auto is_indirect = [](const auto& callee) { return callee.function.is_indirect; };
    const auto is_glibc = [&](const auto& callee) { return libraries.is_glibc(callee.path); };
    if (callees.empty() || std::ranges::any_of(callees, is_indirect)) {
      if (!callees.empty() && std::ranges::all_of(callees, is_glibc)) return leave_to_kernel();
      return lose_sight(
          function, call,
          fmt::format("ends by jumping to {}, whose code is only known at run time",
                      name.empty() ? "a function" : "`" + demangle(name.c_str()) + "`"));
    }
    put(function, call.address,
        function.tail_call_tag() | (name.empty() ? 0 : probe_tag::bound_by_loader));
    for (const auto& callee : callees) {
      reach({&machine_code(callee.path), callee.function.address, function.depth + 1});
    }
  }

  CodeSurvey& survey_;
  std::deque<Function> queue_;
  std::set<std::pair<const MachineCode*, uint64_t>> reached_;
  std::map<std::tuple<std::string, uint64_t, bool>, hook::Breakpoint> breakpoints_;
  std::string obstacle_;
  bool has_failed_ = false;
};

ReturnPlan plan_return(CodeSurvey& survey, const MachineCode& code, uint64_t entry) {
  ReturnPlan plan = TailCallWalk(survey, code, entry).plan();
  // Probes in a library would slow down every other program that uses it.
  const bool probes_library = std::ranges::any_of(
      plan.breakpoints, [&](const hook::Breakpoint& one) { return one.path != code.path(); });
  if ((probes_library || !plan.obstacle.empty()) && !code.has_go() &&
      survey.libraries.leaves_stacks_alone(code.path())) {
    return {{kernel_return_probe(code, entry)}};
  }
  return plan;
}

// A plan crosses from the child as fields that each end in a NUL: the obstacle, the number of
// breakpoints, and four fields for each of them.
std::string encode_plan(const ReturnPlan& plan) {
  std::string text = fmt::format("{1}{0}{2}{0}", '\0', plan.obstacle, plan.breakpoints.size());
  for (const hook::Breakpoint& one : plan.breakpoints) {
    text += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}", '\0', one.path, one.offset, one.tag, one.rank);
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
    one.replaces_return_address = (one.tag & probe_tag::has_returned) != 0;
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
    return (one.tag & probe_tag::callee_return) != 0;
  });
}

hook::Breakpoint kernel_return_probe(const MachineCode& code, uint64_t entry) {
  return {.path = code.path(),
          .offset = code.file().offset_of(entry).value_or(0),
          .tag = probe_tag::own_return | probe_tag::has_returned,
          .replaces_return_address = true};
}

std::vector<ReturnPlan> plan_returns(const MachineCode& code, const std::vector<uint64_t>& entries,
                                     const Target& target) {
  if (entries.empty()) return {};
  const std::string reply = run_in_child("the reader of " + code.path() + "'s code", [&] {
    limit_this_child(uint64_t{8} << 30, 120);
    CodeSurvey survey(target);
    std::string text;
    for (const uint64_t entry : entries) text += encode_plan(plan_return(survey, code, entry));
    return text;
  });
  const std::vector<std::string> fields = split(reply, '\0');
  std::vector<ReturnPlan> plans(entries.size());
  auto field = fields.begin();
  for (ReturnPlan& plan : plans) plan = decode_plan(field);
  return plans;
}

}  // namespace corescope
