#include "runtime/output/renderer.h"

#include <fmt/core.h>

#include <charconv>
#include <cstring>
#include <utility>

#include "frontend/program/program.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/btf_types.h"
#include "frontend/types/layout.h"
#include "frontend/types/packed_text.h"
#include "runtime/output/event_renderer.h"
#include "runtime/output/names.h"
#include "runtime/output/summary.h"
#include "runtime/symbols/stack_frames.h"
#include "runtime/symbols/symbols.h"
#include "system/calls/flags.h"
#include "system/calls/system_calls.h"
#include "system/kernel/kernel.h"

namespace corescope {
namespace {

Words addresses_of(const Value& stack) {
  const std::string& bytes = stack.parts()[0].bytes();
  Words frames;
  for (size_t at = 0; at + 8 <= bytes.size(); at += 8) {
    uint64_t frame = 0;
    std::memcpy(&frame, &bytes[at], sizeof frame);
    if (frame == 0) break;
    frames.push_back(frame);
  }
  return frames;
}

// Such as "main+20", or with its source "main+20@/src/main.c:12" and "[inlined] f@/src/f.h:3".
std::string frame_text(const Symbol& frame) {
  std::string text = (frame.is_inlined ? "[inlined] " : "") + frame.function();
  if (frame.has_offset) append_integer(text += '+', frame.offset, false);
  if (!frame.source_file.empty()) text += fmt::format("@{}:{}", frame.source_file, frame.line);
  return text;
}

// C's char arrays are shown as the text in them.
Part c_part(std::string name, Type type, const char* memory) {
  if (type.is(Kind::array) && type.element().is_char) type = Type::string(type.size, true);
  Value value = read_c_value(type, memory);
  return {std::move(name), std::move(type), std::move(value)};
}

uint64_t read_bitfield(const Field& field, const std::string& record) {
  unsigned __int128 bits = 0;
  record.copy(reinterpret_cast<char*>(&bits), sizeof bits, field.bit_offset / 8);
  uint32_t spare = 64 - field.bit_size;
  uint64_t top = static_cast<uint64_t>(bits >> field.bit_offset % 8) << spare;
  return field.type.is_signed ? static_cast<int64_t>(top) >> spare : top >> spare;
}

void append_enumerated(std::string& out, const Type& type, uint64_t bits) {
  if (const Enumeration* enumeration = type.enumeration()) {
    for (const auto& [name, value] : enumeration->values) {
      if (value != bits) continue;
      out += name;
      return;
    }
  }
  append_integer(out, bits, type.is_signed);
}

}  // namespace

void append_integer(std::string& out, uint64_t bits, bool is_signed) {
  char digits[24];
  char* end = is_signed ? std::to_chars(digits, std::end(digits), static_cast<int64_t>(bits)).ptr
                        : std::to_chars(digits, std::end(digits), bits).ptr;
  out.append(digits, end - digits);
}

void append_buffer(std::string& out, std::string_view bytes) {
  for (char byte : bytes) {
    if (byte >= ' ' && byte <= '~') {
      out += byte;
    } else {
      append_hex_byte(out += "\\x", byte);
    }
  }
}

bool is_plain_tuple(const Type& type) {
  return type.is(Kind::tuple) && type.rendering == Rendering::none;
}

std::vector<Part> parts_of(const Type& type, const Value& value) {
  std::vector<Part> parts;
  if (type.is(Kind::array)) {
    for (size_t i = 0; i < type.count(); ++i) {
      parts.push_back(c_part("", type.element(), &value.bytes()[i * type.element().size]));
    }
  } else if (type.is(Kind::record)) {
    for (const Field& field : fields_of(type)) {
      size_t offset = field.bit_offset / 8;
      if (field.bit_size != 0 && field.bit_size <= 64 && offset < value.bytes().size()) {
        parts.push_back({field.name, field.type, read_bitfield(field, value.bytes())});
      } else if (offset + field.type.size <= value.bytes().size()) {
        parts.push_back(c_part(field.name, field.type, &value.bytes()[offset]));
      }
    }
  } else {
    const std::vector<std::string>& names = type.details->names;
    for (size_t i = 0; i < value.parts().size(); ++i) {
      parts.push_back({names.empty() ? "" : names[i], type.elements()[type.is(Kind::list) ? 0 : i],
                       value.parts()[i]});
    }
  }
  return parts;
}

Renderer::Renderer(const Program& program, Kernel& kernel, Symbols& symbols)
    : cut_mark_(program.settings.cut_mark),
      aligns_histograms_(program.settings.align_histograms),
      text_shapes_(program.text_shapes),
      kernel_(kernel),
      symbols_(symbols) {}
Renderer::~Renderer() = default;

EventRenderer& Renderer::events() {
  if (!events_) events_ = std::make_unique<EventRenderer>(kernel_, symbols_);
  return *events_;
}

std::vector<Symbol> Renderer::frames(const Type& stack, const Value& value) {
  const Words addresses = addresses_of(value);
  const bool is_raw = static_cast<StackMode>(value.parts()[1].bits()) == StackMode::raw;
  if (!is_raw) {
    return stack.rendering == Rendering::user_stack
               ? symbols_.user_stack(ProcessId::of(value), addresses)
               : symbols_.kernel_stack(addresses, addresses.size() == stack.element().count());
  }
  std::vector<Symbol> frames;
  for (const uint64_t address : addresses) {
    frames.push_back(address == incomplete_frame ? incomplete_mark() : Symbol{.address = address});
  }
  return frames;
}

std::string Renderer::function_name(const Symbol& frame) {
  return escaped(frame.is_interpreted ? frame_text(frame) : frame.function());
}

void Renderer::append_stack(std::string& out, const Type& type, const Value& value, Look look) {
  auto mode = static_cast<StackMode>(value.parts()[1].bits());
  const std::vector<Symbol> all = frames(type, value);
  if (!all.empty()) out += '\n';
  for (const Symbol& frame : all) {
    std::string line = frame_text(frame);
    if (mode == StackMode::raw) line = fmt::format("{:x}", frame.address);
    if (mode == StackMode::perf) {
      line = fmt::format("{:x} {}", frame.address, line);
      if (type.rendering == Rendering::user_stack) {
        line += fmt::format(" ({})", frame.module.empty() ? "[unknown]" : frame.module);
      }
    }
    if (mode == StackMode::build_id) {
      if (frame.is_inlined) continue;
      line = frame.build_id.empty() ? fmt::format("{:#x}", frame.address)
                                    : fmt::format("{} {:#x}", frame.build_id, frame.file_offset);
    }
    if (frame.address == incomplete_frame) line = frame.name;
    if (mode == StackMode::perf) {
      out += '\t';
    } else {
      out.append(look.stack_indent, ' ');
    }
    append_escaped(out, line);
    out += '\n';
  }
}

void Renderer::append_rendered(std::string& out, const Type& type, const Value& value, Look look) {
  const Value::List& parts = value.parts();
  std::string text;
  switch (type.rendering) {
    case Rendering::none:
      break;
    case Rendering::kernel_stack:
    case Rendering::user_stack:
      append_stack(out, type, value, look);
      break;
    case Rendering::kernel_symbol:
      text = symbols_.kernel(parts[0].bits()).function();
      break;
    case Rendering::user_symbol:
      text = symbols_.user(ProcessId::of(value), parts[0].bits()).function();
      break;
    case Rendering::kernel_module: {
      const Symbol symbol = symbols_.kernel(parts[0].bits());
      text = symbol.name.empty() ? "<unknown>" : symbol.module.empty() ? "kernel" : symbol.module;
      break;
    }
    case Rendering::user_module:
      text = symbols_.user(ProcessId::of(value), parts[0].bits()).module;
      if (text.empty()) text = "<unknown>";
      break;
    case Rendering::address:
      text = network_address(parts[0].bits(), parts[1].bytes());
      break;
    case Rendering::socket:
      text = socket_address(parts[0].bits(), parts[1].bits(), parts[2].bytes());
      break;
    case Rendering::mac_address:
      for (char byte : parts[0].bytes()) {
        text += fmt::format("{}{:02X}", text.empty() ? "" : ":", static_cast<uint8_t>(byte));
      }
      break;
    case Rendering::timestamp:
      out += wall_time(this->text(type.elements()[0], parts[0], look.escaping), parts[1].bits(),
                       static_cast<int>(parts[2].bits()));
      break;
    case Rendering::user_name:
    case Rendering::cgroup_path:
      text = local_name(type, value);
      break;
    case Rendering::flags:
      append_flags(text, parts[0].bytes(), parts[1].bits(), kernel_.machine().processor);
      break;
    case Rendering::system_call:
      calls::append_system_call(out,
                                {.form = static_cast<calls::Form>(parts[0].bits()),
                                 .number = parts[1].signed_bits(),
                                 .result = parts[2].signed_bits(),
                                 .capture = parts[3].bytes()},
                                kernel_.machine().processor);
      break;
    case Rendering::formatted: {
      // A map's absent key has no format, and so shows nothing.
      auto [found, is_new] = formats_.try_emplace(parts[0].bytes());
      if (is_new) found->second = parse_format(parts[0].bytes());
      Destination destination(look.escaping);
      append_formatted(out, found->second, std::span(type.elements()).subspan(1),
                       std::span(parts).subspan(1), destination);
      break;
    }
    case Rendering::packed: {
      const Unpacked unpacked = unpack(text_shapes_, parts[0].bytes());
      for (const auto& [shape, piece] : unpacked.pieces) append(out, shape, piece, look);
      const bool is_full =
          !unpacked.pieces.empty() && parts[0].bytes().size() == type.element().size;
      if (unpacked.is_cut || is_full) out += cut_mark_;
      break;
    }
    case Rendering::event: {
      const Type& record = type.elements()[1];
      std::string words(record.is(Kind::tuple) ? layout_size(record) : 0, '\0');
      if (!words.empty()) encode(record, parts[1], words.data());
      text = events().line({.tracepoint = parts[0].bytes(),
                            .record = words.empty() ? parts[1].bytes() : words,
                            .comm = parts[2].bytes(),
                            .tid = static_cast<uint32_t>(parts[3].bits()),
                            .cpu = static_cast<uint32_t>(parts[4].bits()),
                            .nanoseconds = parts[5].bits()});
      break;
    }
  }
  append_escaped(out, text, look.escaping);
}

void Renderer::append(std::string& out, const Type& type, const Value& value, Look look) {
  switch (type.kind) {
    case Kind::unknown:
    case Kind::nothing:
      return;
    case Kind::boolean:
      out += value.bits() != 0 ? "true" : "false";
      return;
    case Kind::integer:
      append_enumerated(out, type, value.bits());
      return;
    case Kind::floating:
      out += fmt::format("{}", value.number());
      return;
    case Kind::pointer:
      out += fmt::format("{:#x}", value.bits());
      return;
    case Kind::string:
      append_escaped(out, value.bytes(), type.is_traced ? look.escaping : Escaping::none);
      return;
    case Kind::buffer:
      append_buffer(out, value.bytes());
      return;
    case Kind::aggregation:
      append_summary(out, type.aggregation(), value.words());
      return;
    case Kind::array:
      if (!type.element().is_char) break;
      append_escaped(out, value.bytes().c_str(), look.escaping);
      return;
    case Kind::tuple:
      if (is_plain_tuple(type)) break;
      append_rendered(out, type, value, look);
      return;
    case Kind::record:
    case Kind::list:
      break;
  }

  bool has_names = type.is(Kind::record) || !type.details->names.empty();
  bool is_row = type.is(Kind::array) || type.is(Kind::list);
  out += has_names ? "{ " : is_row ? "[" : "(";
  const char* separator = "";
  for (const Part& part : parts_of(type, value)) {
    out += std::exchange(separator, is_row ? "," : ", ");
    if (has_names) out += '.' + part.name + " = ";
    append(out, part.type, part.value, look);
  }
  out += has_names ? " }" : is_row ? "]" : ")";
}

std::string Renderer::text(const Type& type, const Value& value, Escaping escaping) {
  std::string result;
  append(result, type, value, {.escaping = escaping});
  return result;
}

}  // namespace corescope
