#include "runtime/output/event_renderer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "runtime/symbols/symbols.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

// Some fields point to constant strings of the kernel, which printk_formats lists.
bool has_string_pointers(const tep_event& event) {
  for (const tep_format_field* field = event.format.fields; field != nullptr; field = field->next) {
    if ((field->flags & TEP_FIELD_IS_POINTER) != 0 && std::strstr(field->type, "char") != nullptr) {
      return true;
    }
  }
  return false;
}

void replace_all(std::string& text, std::string_view old, std::string_view fresh) {
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += fresh.size()) {
    text.replace(at, old.size(), fresh);
  }
}

// New kernels use a few constructs in their print formats that libtraceevent does not know. This
// rewrites them into ones that it does.
void respell(std::string& format) {
  replace_all(format, "REC->ent.pid", "REC->common_pid");
  constexpr std::string_view call = "__print_dynamic_array(";
  for (size_t at = 0; (at = format.find(call, at)) != std::string::npos; ++at) {
    size_t comma = format.find(',', at);
    if (comma == std::string::npos || format.compare(comma, 4, ", 1)") != 0) continue;
    std::string field = format.substr(at + call.size(), comma - at - call.size());
    format.replace(
        at, comma + 4 - at,
        fmt::format("__print_hex(__get_dynamic_array({0}), __get_dynamic_array_len({0}))", field));
  }
}

// The library does not check that a field lies inside the record. So a record that was cut short is
// padded with zeros, as far as any of its fields reaches.
void pad_record(const tep_event& event, std::string& record) {
  auto hold = [&](size_t size) { record.resize(std::max(record.size(), size)); };
  hold(8);
  for (const tep_format_field* field = event.format.fields; field != nullptr; field = field->next) {
    hold(field->offset + field->size);
    if ((field->flags & TEP_FIELD_IS_DYNAMIC) == 0) continue;
    uint16_t place[2];  // the offset and the length
    std::memcpy(place, &record[field->offset], std::min<size_t>(sizeof place, field->size));
    size_t base = (field->flags & TEP_FIELD_IS_RELATIVE) != 0 ? field->offset + field->size : 0;
    hold(base + place[0] + place[1]);
  }
}

}  // namespace

struct EventRenderer::State {
  explicit State(Symbols& symbols) : symbols(symbols) { trace_seq_init(&text); }
  ~State() { trace_seq_destroy(&text); }

  // The library calls this only for a format that shows a symbol.
  static char* resolve(void* self, unsigned long long* address, char** module) {
    State& state = *static_cast<State*>(self);
    state.last = state.symbols.kernel(*address);
    if (state.last.name.empty()) return nullptr;
    *address -= state.last.offset;
    *module = nullptr;
    return state.last.name.data();
  }

  Symbols& symbols;
  Symbol last;
  Owned<tep_handle, tep_free> parser{tep_alloc()};
  trace_seq text;
  bool has_strings = false;
};

EventRenderer::EventRenderer(Kernel& kernel, Symbols& symbols)
    : kernel_(kernel), state_(std::make_unique<State>(symbols)) {
  tep_set_loglevel(TEP_LOG_NONE);
  tep_set_long_size(state_->parser.get(), static_cast<int>(kernel.machine().long_size));
  tep_set_function_resolver(state_->parser.get(), State::resolve, state_.get());
}

EventRenderer::~EventRenderer() = default;

tep_event* EventRenderer::find(const std::string& tracepoint) {
  auto [found, is_new] = formats_.try_emplace(tracepoint, nullptr);
  tep_event*& event = found->second;
  if (!is_new) return event;
  std::optional<std::string> format = kernel_.tracepoint_format(tracepoint);
  if (!format) return nullptr;

  // With a print format that it cannot follow, the library still adds the event and shows its
  // fields.
  tep_handle* parser = state_->parser.get();
  size_t colon = tracepoint.find(':');
  std::string category = tracepoint.substr(0, colon);
  respell(*format);
  tep_parse_event(parser, format->data(), format->size(), category.c_str());
  event = tep_find_event_by_name(parser, category.c_str(), tracepoint.c_str() + colon + 1);
  if (event != nullptr && !state_->has_strings && has_string_pointers(*event)) {
    state_->has_strings = true;
    tep_parse_printk_formats(parser, kernel_.tracing_file("printk_formats").value_or("").c_str());
  }
  return event;
}

std::string EventRenderer::fields(tep_event& format, std::string record, uint32_t tid) {
  size_t given = record.size();
  pad_record(format, record);
  // The kernel overwrites a record's first eight bytes before it runs a BPF program, so the event's
  // id and the tid are put back.
  uint32_t common[] = {static_cast<uint32_t>(format.id), tid};
  std::memcpy(record.data(), common, sizeof common);
  tep_record raw{.size = static_cast<int>(record.size()), .data = record.data()};
  trace_seq& text = state_->text;
  trace_seq_reset(&text);
  tep_print_event(state_->parser.get(), &text, &raw, "%s", TEP_PRINT_INFO);
  std::string result(text.buffer, text.len);
  result.erase(result.find_last_not_of('\n') + 1);
  // If the library cannot run a print format, it shows this remark and then the raw fields. Those
  // are right, so the remark would only mislead.
  if (format.flags & TEP_EVENT_FL_FAILED) replace_all(result, "[FAILED TO PARSE] ", "");
  // New kernels append the text behind a system call's pointers to the record, but only for ftrace.
  // We would show it as an empty string, which is wrong, so it is left out.
  if (record.size() > given && std::strcmp(format.system, "syscalls") == 0) {
    replace_all(result, " \"\"", "");
    replace_all(result, " ()", "");
  }
  return result;
}

std::string EventRenderer::line(const Event& event) {
  tep_event* format = find(event.tracepoint);
  uint64_t microseconds = event.nanoseconds / 1000;
  return fmt::format(
      "{:>16}-{:<7} [{:03}] {:5}.{:06}: {}: {}", event.tid == 0 ? "<idle>" : event.comm, event.tid,
      event.cpu, microseconds / 1'000'000, microseconds % 1'000'000,
      event.tracepoint.substr(event.tracepoint.find(':') + 1),
      format != nullptr ? fields(*format, std::string(event.record), event.tid) : "<no format>");
}

std::string EventRenderer::allocation_flags(uint64_t flags) {
  constexpr std::string_view label = "gfp_flags=";
  tep_event* format = find("kmem:kmalloc");
  tep_format_field* field = format != nullptr ? tep_find_field(format, "gfp_flags") : nullptr;
  if (field == nullptr) return fmt::format("{:#x}", flags);
  std::string record(field->offset, '\0');
  record.append(reinterpret_cast<const char*>(&flags), std::min<size_t>(field->size, sizeof flags));
  std::string text = fields(*format, record, 0);
  size_t start = text.find(label) + label.size();
  return text.substr(start, text.find(' ', start) - start);
}

}  // namespace corescope
