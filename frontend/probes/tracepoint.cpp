// tracepoint: the kernel's static events, with the fields of their format files.
//
// The classic hook has the kernel fill a record, and takes tens of milliseconds to detach. So a
// system call's event can move to the raw sys_enter or sys_exit, or to the call's function, where
// its arguments are in the saved registers. Any other event whose fields are not read moves to its
// raw tracepoint.
#include "frontend/probes/tracepoint.h"

#include <fmt/core.h>
#include <linux/btf.h>

#include <algorithm>

#include "frontend/probes/misspellings.h"
#include "frontend/probes/registers.h"
#include "frontend/program/build.h"
#include "system/arch/processor.h"
#include "system/base/text.h"

namespace corescope {
namespace {

using Place = FormatField::Place;

constexpr std::string_view system_calls = "syscalls";

constexpr uint32_t largest_record = 8192;  // the kernel's PERF_MAX_TRACE_SIZE

bool is_system_call_number(const FormatField& field) { return field.name == "__syscall_nr"; }
bool is_common(const FormatField& field) { return field.name.starts_with("common_"); }

// The event's name is sys_enter_CALL or sys_exit_CALL.
std::string_view call_of(const hook::TraceEvent& event) {
  return std::string_view(event.name).substr(event.name.find('_', 4) + 1);
}

TracepointFormat format_of(const std::string& event, Kernel& kernel) {
  TracepointFormat format = parse_tracepoint_format(kernel.tracepoint_format(event).value_or(""));
  // Newer kernels add copies of a system call's strings, but not to the record that BPF sees.
  if (event.starts_with("syscalls:")) {
    std::erase_if(format.fields,
                  [](const FormatField& field) { return field.place != Place::fixed; });
  }
  return format;
}

MissingProbe no_such_event(const Pattern& pattern, const std::string& wanted, Kernel& kernel) {
  if (const auto found = tracepoint_named(wanted.substr(wanted.find(':') + 1), kernel)) {
    return MissingProbe(pattern.missing(wanted, {}).what(),
                        fmt::format("did you mean `tracepoint:{}`?", *found));
  }
  return pattern.missing(wanted, kernel.tracepoints("*"));
}

std::vector<Hook> resolve_tracepoint(const Pattern& pattern, const ProbeEnvironment& environment) {
  Kernel& kernel = environment.kernel;
  const std::vector<std::string>& parts = pattern.parts;
  if (parts.empty() || parts.size() > 2 || parts.back().empty()) throw pattern.malformed();
  const std::string wanted = parts.size() == 2 ? parts[0] + ":" + parts[1] : parts[0];
  std::vector<Hook> hooks;
  for (const std::string& event :
       has_wildcard(wanted) ? kernel.tracepoints(wanted) : std::vector{wanted}) {
    const std::optional<std::string> format = kernel.tracepoint_format(event);
    if (!format) continue;
    const size_t colon = event.find(':');
    hook::Tracepoint tracepoint{{event.substr(0, colon), event.substr(colon + 1)}};
    tracepoint.id = tracepoint_id(*format);
    hooks.push_back(pattern.hook(tracepoint, event));
    hooks.back().fires_for_others = fires_for_others(tracepoint.name);
  }
  if (!hooks.empty()) return hooks;
  if (!kernel.is_recording()) throw no_such_event(pattern, wanted, kernel);
  refuse_misspelt_tracepoint(pattern.text, kernel);
  throw MissingProbe(fmt::format("`{}` was not recorded", pattern.text),
                     "`corescope --replay FILE -l` lists the recorded events");
}

Node word(uint64_t value) { return build::constant(Type::uint64(), value); }

Node locator(const FormatField& field) {
  return build::convert(build::context(Type::integer(4, false), field.offset), Type::uint64());
}

Node data_offset(const FormatField& field) {
  Node offset = build::binary(BinaryOp::bit_and, locator(field), word(0xffff));
  if (field.place == Place::from_start) return offset;
  return build::binary(BinaryOp::add, std::move(offset), word(field.offset + field.size));
}

Node data_length(const FormatField& field) {
  return build::binary(BinaryOp::shift_right, locator(field), word(16));
}

// Nothing for a field that a program cannot see.
std::optional<Node> record_field(const FormatField& field, const std::string& category,
                                 const ProbeEnvironment& environment) {
  const uint32_t room = environment.settings.max_strlen;
  const auto text_at = [&](Node offset, Node length) {
    return build::node(op::Call{Builtin::context_string},
                       Type::string(environment.settings.marked_text_size(), true),
                       std::move(offset), std::move(length));
  };
  if (field.place != Place::fixed) {
    if (field.element == "char") return text_at(data_offset(field), data_length(field));
    return build::node(op::Call{Builtin::context_buffer}, Type::buffer(room), data_offset(field),
                       data_length(field));
  }
  if (field.size == 0) {  // it runs to the end of the record
    if (field.element != "char") return std::nullopt;
    return text_at(word(field.offset), word(largest_record));
  }
  Node value = build::context(field_type(field, category, environment.kernel), field.offset);
  if (!field.is_array || field.element != "char") return value;
  // The text may fill the whole array, so the string needs one more byte for its NUL. The exception
  // is the name of a task, which the kernel always ends with one.
  const uint32_t size = field.size + (field.name.ends_with("comm") ? 0 : 1);
  return build::convert(std::move(value), Type::string(size, true));
}

// Linux 6.1 hands a program the call's number at offset 8, whatever the format says. With
// PREEMPT_RT the format says 12, so the number is then taken from the event's name.
std::optional<uint64_t> misplaced_number(const hook::TraceEvent& event, const FormatField& field,
                                         Kernel& kernel) {
  if (!is_system_call_number(field) || field.offset == 8 || kernel.is_recording())
    return std::nullopt;
  return system_call_number(event);
}

std::optional<Arguments> tracepoint_arguments(const Hook& hook,
                                              const ProbeEnvironment& environment) {
  const auto* event = hook.as<hook::TraceEvent>();
  if (event == nullptr) return std::nullopt;
  const TracepointFormat format = format_of(event->full_name(), environment.kernel);
  const std::string side = argument_group(hook);
  Arguments result;
  for (const FormatField& field : format.fields) {
    // The kernel overwrites the common fields before it runs a program, so the two that scripts use
    // are computed instead.
    if (field.name == "common_type") {
      result.push_back({field.name, build::constant(Type::integer(2, false), format.id)});
    } else if (field.name == "common_pid") {
      Node tid = build::node(op::Call{Builtin::tid}, Type::integer(4, false));
      result.push_back({field.name, build::convert(std::move(tid), Type::integer(4, true))});
    } else if (is_common(field) && !environment.kernel.is_recording()) {
      continue;
    } else if (const auto number = misplaced_number(*event, field, environment.kernel)) {
      result.push_back(
          {field.name, build::constant(Type::integer(4, true), *number), field.declaration});
    } else if (std::optional<Node> value = record_field(field, event->category, environment)) {
      const bool is_uniform = side == "exit" || (side == "entry" && is_system_call_number(field));
      // Without a declaration, -lv leaves a field out.
      const std::string declaration = is_common(field) ? "" : field.declaration;
      result.push_back({field.name, std::move(*value), declaration, is_uniform});
    }
  }
  return result;
}

// Puts a system call's record together from its fields, so that the fast path can give it too. It
// is a tuple of 8-byte words. The common fields stay zero, and the 32-bit number may lie in either
// half of its word.
Node system_call_record(const TracepointFormat& format) {
  std::vector<Node> words;
  for (const FormatField& field : format.fields) {
    if (is_common(field)) continue;
    while (words.size() < field.offset / 8) words.push_back(word(0));
    Node read = build::context(Type::integer(field.size, false), field.offset);
    Node value = build::convert(std::move(read), Type::uint64());
    const uint64_t shift = uint64_t{8} * (field.offset % 8);
    words.push_back(shift == 0
                        ? std::move(value)
                        : build::binary(BinaryOp::shift_left, std::move(value), word(shift)));
  }
  const Type type = Type::tuple(std::vector(words.size(), Type::uint64()));
  return build::tuple(type, std::move(words));
}

std::optional<HookSite> system_call_site(const hook::TraceEvent& event,
                                         const std::shared_ptr<btf>& types) {
  const bool is_entry = event.name.starts_with("sys_enter_");
  const auto number = system_call_number(event);
  // thread_info is the first member of task_struct, so an offset in one is also an offset in the
  // other.
  const std::optional<Type> thread = find_btf_type(types, "struct thread_info");
  const auto flags = thread ? find_field(*thread, native_processor.compat_field) : std::nullopt;
  if (!number || !flags) return std::nullopt;
  const hook::SystemCall call{event, *number, static_cast<uint32_t>(flags->bit_offset / 8),
                              native_processor.compat_mask};
  if (is_entry) return hook::SystemCallEnter{call};
  return hook::SystemCallExit{call};
}

std::optional<HookSite> raw_site(const hook::TraceEvent& event, Kernel& kernel) {
  // An event that a user has defined may share its name with a real tracepoint.
  if (kernel.tracepoint_format(event.full_name()).value_or("").find(" __probe_") !=
      std::string::npos) {
    return std::nullopt;
  }
  for (const std::string& module : {std::string(), event.category}) {
    if (find_btf_id(kernel.types(module), "btf_trace_" + event.name, BTF_KIND_TYPEDEF))
      return hook::RawTracepoint{{module, event.name}};
  }
  return std::nullopt;
}

std::optional<Hook> faster(const Hook& classic, const ProbeEnvironment& environment) {
  Kernel& kernel = environment.kernel;
  const hook::TraceEvent& event = *classic.as<hook::TraceEvent>();
  const std::optional<HookSite> site = event.category == system_calls
                                           ? system_call_site(event, kernel.types(""))
                                           : raw_site(event, kernel);
  if (!site) return std::nullopt;
  Hook hook = classic;
  hook.site = *site;
  hook.is_fast_path = true;
  return hook;
}

}  // namespace

// Where the first argument or the result lies in a system call's record. It is in the word
// after the number, which follows the common fields. PREEMPT_RT adds one to those.
uint32_t first_value_offset(const TracepointFormat& format) {
  const auto number = std::ranges::find_if(format.fields, is_system_call_number);
  return number != format.fields.end() ? (number->offset + number->size + 7) / 8 * 8 : 0;
}

std::optional<TracedCall> traced_call(const Hook& hook) {
  const auto* event = hook.as<hook::TraceEvent>();
  if (event == nullptr || event->category != system_calls) return std::nullopt;
  return TracedCall{std::string(call_of(*event)), event->name.starts_with("sys_enter_")};
}

std::optional<uint64_t> system_call_number(const hook::TraceEvent& traced) {
  std::string_view name = call_of(traced);
  // An event is named after the kernel's function, which for these is not the name of the call.
  constexpr std::pair<std::string_view, std::string_view> renamed[] = {
      {"newstat", "stat"},          {"newlstat", "lstat"}, {"newfstat", "fstat"},
      {"newuname", "uname"},        {"umount", "umount2"}, {"sendfile64", "sendfile"},
      {"fadvise64_64", "fadvise64"}};
  for (const auto& [event, call] : renamed) {
    if (name == event) name = call;
  }
  static const std::vector<std::string> names = system_call_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

std::optional<Hook> system_call_trampoline(const Hook& classic, Kernel& kernel) {
  const TracedCall call = traced_call(classic).value();
  if (native_processor.compat_shares_functions) return std::nullopt;
  // This function takes the saved registers.
  const hook::InKernel function{"", std::string(native_processor.symbol_prefix) + call.name};
  // A call without arguments does share its function with 32-bit programs. An exec may turn its
  // caller into one of those, and an exit does not return.
  const TracepointFormat entry = format_of("syscalls:sys_enter_" + call.name, kernel);
  const bool has_arguments = !entry.fields.empty() && !is_system_call_number(entry.fields.back());
  if (!has_arguments || call.name.starts_with("exit") ||
      (!call.is_entry && call.name.starts_with("execve")) ||
      !system_call_number(*classic.as<hook::TraceEvent>()) || !kernel.runs_trampolines() ||
      !find_btf_id(kernel.types(""), function.name, BTF_KIND_FUNC)) {
    return std::nullopt;
  }
  Hook hook = classic;
  hook.site = call.is_entry ? HookSite(hook::Fentry{function}) : HookSite(hook::Fexit{function});
  hook.is_fast_path = true;
  return hook;
}

// All entries of system calls have the call's number in one place, and all exits also the result.
std::string argument_group(const Hook& hook) {
  const auto* event = hook.as<hook::TraceEvent>();
  if (event == nullptr || event->category != system_calls) return "";
  return event->name.starts_with("sys_exit_") ? "exit" : "entry";
}

bool fires_for_others(const std::string& event) {
  constexpr const char* patterns[] = {
      "sched_wak*",          "sched_switch",     "sched_migrate_task", "sched_stat_*",
      "sched_process_free",  "block_*_complete", "block_io_done",      "signal_generate",
      "inet_sock_set_state", "tcp_retransmit_*", "tcp_receive_reset",  "netif_r*"};
  return std::ranges::any_of(patterns,
                             [&](const char* pattern) { return glob_match(pattern, event); });
}

Node tracepoint_record(const Hook& hook, const ProbeEnvironment& environment) {
  const auto* event = hook.as<hook::TraceEvent>();
  if (event == nullptr) {
    throw Error(fmt::format("`{}` has no event record", hook.name),
                "only `tracepoint` probes have one");
  }
  const TracepointFormat format = format_of(event->full_name(), environment.kernel);
  if (event->category == system_calls && !environment.kernel.is_recording()) {
    return system_call_record(format);
  }
  uint32_t fixed = 0, room = 0;
  const FormatField* last_dynamic = nullptr;  // the kernel lays their data out in order
  for (const FormatField& field : format.fields) {
    fixed = std::max(fixed, field.offset + (field.size != 0 ? field.size : uint32_t{256}));
    if (field.place == Place::fixed) continue;
    last_dynamic = &field;
    room += environment.settings.max_strlen;
  }
  Node length = last_dynamic == nullptr ? word(fixed)
                                        : build::binary(BinaryOp::add, data_offset(*last_dynamic),
                                                        data_length(*last_dynamic));
  return build::node(op::Call{Builtin::context_buffer},
                     Type::buffer(std::min(fixed + room, largest_record)), word(0),
                     std::move(length));
}

extern const Provider tracepoint_provider = {
    .help = {"tracepoint",
             {"t"},
             "tracepoint:CATEGORY:NAME",
             "One of the kernel's static events.",
             "tracepoint:syscalls:sys_enter_openat { @[str(args.filename)] = count(); }"},
    .resolve = resolve_tracepoint,
    .named_arguments = tracepoint_arguments,
    .fast_path = faster,
    .is_listed = true,
};

}  // namespace corescope
