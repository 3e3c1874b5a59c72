#include "runtime/recordings/contents.h"

#include "frontend/types/layout.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope::recording {
namespace {

enum EventFlag : uint64_t { declared_flag = 1, complete_flag = 2 };
enum FrameFlag : uint64_t {
  offset_flag = 1,
  interpreted_flag = 2,
  inlined_flag = 4,
  lost_flag = 8
};

void put_entry(std::string& out, std::string_view kind, std::string_view body) {
  put_text(out, kind);
  put_text(out, body);
}

Event take_event(ByteReader& in, size_t fields) {
  Event event{.name = std::string(take_text(in)), .function = std::string(take_text(in))};
  const uint64_t flags = in.leb128();
  event.is_declared = (flags & declared_flag) != 0;
  event.is_complete = (flags & complete_flag) != 0;
  for (uint64_t count = in.leb128(); count > 0; --count) event.patterns.emplace_back(take_text(in));
  for (std::vector<uint32_t>* list : {&event.arguments, &event.reads, &event.filters}) {
    for (uint64_t count = in.leb128(); count > 0; --count) list->push_back(take_below(in, fields));
  }
  return event;
}

void take_name(ByteReader& in, Contents& contents) {
  const auto word = [&] { return static_cast<uint32_t>(in.leb128()); };
  const Place place{word(), in.leb128(), word(), word(), in.leb128(), in.leb128() != 0};
  Frames frames;
  for (uint64_t count = take_below(in, 1024); count > 0; --count) {
    Symbol& frame = frames.emplace_back();
    for (std::string* text : {&frame.name, &frame.module, &frame.build_id, &frame.source_file}) {
      *text = take_text(in);
    }
    for (uint64_t* number :
         {&frame.address, &frame.offset, &frame.file_offset, &frame.function_offset}) {
      *number = in.leb128();
    }
    frame.line = word();
    const uint64_t flags = in.leb128();
    frame.has_offset = (flags & offset_flag) != 0;
    frame.is_interpreted = (flags & interpreted_flag) != 0;
    frame.is_inlined = (flags & inlined_flag) != 0;
    frame.is_lost = (flags & lost_flag) != 0;
  }
  if (frames.empty()) throw Damaged();
  contents.names[place] = std::move(frames);
}

std::vector<LossRecord> take_losses(ByteReader& in) {
  std::vector<LossRecord> losses;
  for (uint64_t count = in.leb128(); count > 0; --count) {
    losses.push_back({.cause = std::string(take_text(in)),
                      .line = static_cast<uint32_t>(in.leb128()),
                      .count = in.leb128(),
                      .message = std::string(take_text(in))});
  }
  return losses;
}

}  // namespace

Place Place::of(const ProcessId& process, uint64_t address, bool is_return_address) {
  return {process.pid, process.started_at, process.vdso_page, process.executable,
          address,     is_return_address};
}

// An array is stored without its last zeros, so a few bytes could claim a large one.
bool fits_constant(const Type& type) {
  constexpr uint32_t largest_constant = 256;
  return is_storable(type) && (type.is(Kind::string) || layout_size(type) <= largest_constant);
}

std::string Contents::fact(const std::string& key) const {
  const auto found = facts.find(key);
  return found != facts.end() ? found->second : "";
}

uint64_t Contents::number(const std::string& key) const {
  return parse_number<uint64_t>(fact(key)).value_or(0);
}

std::vector<uint32_t> Contents::numbers(const std::string& key) const {
  std::vector<uint32_t> list;
  for (const std::string& word : split(fact(key), ',')) {
    if (const auto number = parse_number<uint32_t>(word)) list.push_back(*number);
  }
  return list;
}

void put_fact(std::string& out, std::string_view key, std::string_view text) {
  std::string body;
  put_text(body, key);
  put_text(body, text);
  put_entry(out, "fact", body);
}

void put_field(std::string& out, const Field& field) {
  std::string body;
  put_text(body, field.name);
  put_type(body, field.type);
  put_entry(out, "field", body);
}

void put_event(std::string& out, const Event& event) {
  std::string body;
  put_text(body, event.name);
  put_text(body, event.function);
  put_number(body,
             (event.is_declared ? declared_flag : 0U) | (event.is_complete ? complete_flag : 0U));
  put_number(body, event.patterns.size());
  for (const std::string& pattern : event.patterns) put_text(body, pattern);
  for (const std::vector<uint32_t>* list : {&event.arguments, &event.reads, &event.filters}) {
    put_number(body, list->size());
    for (const uint32_t field : *list) put_number(body, field);
  }
  put_entry(out, "event", body);
}

void put_constant(std::string& out, std::string_view name, const Constant& constant) {
  std::string body;
  put_text(body, name);
  put_type(body, constant.type);
  put_value(body, constant.type, constant.value, 0);
  put_entry(out, "constant", body);
}

void put_name(std::string& out, const Place& place, const Frames& frames) {
  std::string body;
  for (const uint64_t number : std::initializer_list<uint64_t>{
           place.pid, place.started_at, place.vdso_page, place.executable, place.address,
           place.is_return_address ? 1U : 0U, frames.size()}) {
    put_number(body, number);
  }
  for (const Symbol& frame : frames) {
    for (const auto* text : {&frame.name, &frame.module, &frame.build_id, &frame.source_file}) {
      put_text(body, *text);
    }
    for (const uint64_t number : {frame.address, frame.offset, frame.file_offset,
                                  frame.function_offset, uint64_t{frame.line}}) {
      put_number(body, number);
    }
    put_number(body, (frame.has_offset ? offset_flag : 0U) |
                         (frame.is_interpreted ? interpreted_flag : 0U) |
                         (frame.is_inlined ? inlined_flag : 0U) | (frame.is_lost ? lost_flag : 0U));
  }
  put_entry(out, "name", body);
}

void put_losses(std::string& out, const std::vector<LossRecord>& losses) {
  std::string body;
  put_number(body, losses.size());
  for (const LossRecord& loss : losses) {
    put_text(body, loss.cause);
    put_number(body, loss.line);
    put_number(body, loss.count);
    put_text(body, loss.message);
  }
  put_entry(out, "losses", body);
}

void take_entries(std::string_view chunk, Contents& contents) {
  for (ByteReader entries(chunk); entries.remaining() > 0;) {
    const std::string_view kind = take_text(entries);
    ByteReader in(take_text(entries));
    if (kind == "fact") {
      const std::string key(take_text(in));
      contents.facts[key] = take_text(in);
    } else if (kind == "field") {
      contents.fields.push_back({std::string(take_text(in)), take_type(in)});
    } else if (kind == "event") {
      contents.events.push_back(take_event(in, contents.fields.size()));
    } else if (kind == "constant") {
      const std::string name(take_text(in));
      const Type type = take_type(in);
      if (fits_constant(type)) contents.constants[name] = {type, take_value(in, type, 0)};
    } else if (kind == "name") {
      take_name(in, contents);
    } else if (kind == "losses") {
      contents.losses = take_losses(in);
    }
  }
}

}  // namespace corescope::recording
