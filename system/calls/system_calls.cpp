#include "system/calls/system_calls.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "system/arch/processor.h"
#include "system/base/error_names.h"
#include "system/base/text.h"
#include "system/calls/argument.h"
#include "system/calls/flags.h"

namespace corescope::calls {
namespace {

constexpr int most_arguments = 6;

struct Argument {
  int index = word::result;
  void (*write)(Writer&) = nullptr;  // none for flags, and for a result that is a plain number
  std::string flags;
  When when = When::entry;
};

struct CallDescription {
  std::string name;
  std::vector<Argument> arguments;
  Argument result;
  std::string plan;
};

const ArgumentKind* find_kind(std::string_view name) {
  static const std::vector<ArgumentKind> kinds = [] {
    std::vector<ArgumentKind> all;
    for (const auto& subject : {plain_kinds(), file_kinds(), socket_kinds(), process_kinds()}) {
      all.insert(all.end(), subject.begin(), subject.end());
    }
    return all;
  }();
  const auto found = std::ranges::find(kinds, name, &ArgumentKind::name);
  return found != kinds.end() ? &*found : nullptr;
}

// Reads one word of a row, and adds its steps to the plan.
Argument describe_argument(std::string_view name, int index, std::string& plan) {
  const bool is_output = name.starts_with('>') || index == word::result;
  if (name.starts_with('>')) name.remove_prefix(1);
  Argument argument = {.index = index, .when = is_output ? When::exit : When::entry};
  const ArgumentKind* kind = find_kind(name);
  if (kind == nullptr) {
    if (!is_flag_set(name)) throw std::logic_error("no kind of argument " + std::string(name));
    argument.flags = name;
    return argument;
  }
  argument.write = kind->write;
  if (!kind->steps.empty() && !is_output) argument.when = kind->steps.front().when;
  for (Step step : kind->steps) {
    if (is_output) step.when = When::exit;
    for (int* place : {&step.from, &step.count}) {
      if (*place < 0) *place = *place == word::self ? index : index + 1;
    }
    plan += encoded(step);
  }
  return argument;
}

void describe(CallDescription& call, std::string_view kinds) {
  bool is_result = false;
  for (const std::string& kind : split(kinds, ' ')) {
    if (kind == "=") {
      is_result = true;
    } else if (is_result) {
      call.result = describe_argument(kind, word::result, call.plan);
    } else if (!kind.empty()) {
      const auto index = static_cast<int>(call.arguments.size());
      call.arguments.push_back(describe_argument(kind, index, call.plan));
    }
  }
}

std::string numbers(size_t count) {
  std::string kinds;
  for (size_t i = 0; i < count; ++i) kinds += " hex";
  return kinds;
}

const std::vector<CallDescription>& calls_of(std::string_view processor) {
  thread_local std::map<std::string, std::vector<CallDescription>, std::less<>> by_processor;
  if (const auto known = by_processor.find(processor); known != by_processor.end()) {
    return known->second;
  }
  std::map<std::string, std::string> kinds_by_name;
  for (const auto& [count, names] : other_calls()) {
    for (const std::string& name : split(names, ' ')) kinds_by_name[name] = numbers(count);
  }
  for (const std::string_view row : call_rows()) {
    const size_t colon = row.find(':');
    for (const std::string& name : split(row.substr(0, colon), ' ')) {
      kinds_by_name[name] = row.substr(colon + 1);
    }
  }
  std::vector<CallDescription>& calls = by_processor[std::string(processor)];
  for (const std::string& name : system_call_names(processor)) {
    CallDescription& call = calls.emplace_back(CallDescription{.name = name});
    const auto kinds = kinds_by_name.find(name);
    describe(call, kinds != kinds_by_name.end() ? kinds->second : numbers(most_arguments));
  }
  return calls;
}

CallDescription unknown_call(int64_t number) {
  const bool is_32_bit = number >= number_of_32_bit_call / 2;
  CallDescription call = {
      .name = is_32_bit ? fmt::format("syscall_32_bit_{}", number - number_of_32_bit_call)
                        : fmt::format("syscall_{:#x}", static_cast<uint64_t>(number))};
  describe(call, numbers(most_arguments));
  return call;
}

void write_argument(Writer& writer, const Argument& argument) {
  writer.index = argument.index;
  writer.when = argument.when;
  if (argument.write != nullptr) return argument.write(writer);
  writer.flags(argument.flags, static_cast<uint32_t>(writer.value()));
}

void write_result(Writer& writer, const CallDescription& call) {
  const int64_t result = writer.call.result;
  if (!writer.has_succeeded()) {
    // The process never sees these: the kernel restarts the call, or makes them EINTR.
    const auto error = static_cast<int>(-result);
    const bool is_restart = error_name(error).starts_with("ERESTART") && error > 511;
    writer.print("{} {} ({})", is_restart ? "?" : "-1", error_name(error), error_meaning(error));
  } else if (call.result.write != nullptr) {
    write_argument(writer, call.result);
  } else {
    writer.print("{}", result);
  }
}

void write_call(Writer& writer, const CallDescription& call) {
  std::string& out = writer.out;
  if (writer.call.form != Form::arguments) (out += call.name) += '(';
  const size_t start = out.size();
  for (const Argument& argument : call.arguments) {
    const size_t before = out.size();
    if (before > start) out += ", ";
    const size_t after_comma = out.size();
    write_argument(writer, argument);
    if (out.size() == after_comma) out.resize(before);
  }
  if (writer.call.form != Form::arguments) out += ')';
  if (writer.call.form != Form::returned) return;
  out += " = ";
  write_result(writer, call);
}

}  // namespace

std::vector<std::string> capture_plans(std::string_view processor) {
  std::vector<std::string> plans;
  for (const CallDescription& call : calls_of(processor)) plans.push_back(call.plan);
  return plans;
}

void append_system_call(std::string& out, const CapturedCall& call, std::string_view processor) {
  if (call.capture.empty()) return;  // the value of a map's absent key
  const std::vector<CallDescription>& calls = calls_of(processor);
  Writer writer(out, call, processor);
  const auto index = static_cast<uint64_t>(call.number);
  if (index < calls.size() && !calls[index].name.empty()) return write_call(writer, calls[index]);
  write_call(writer, unknown_call(call.number));
}

}  // namespace corescope::calls
