// The messages are those of pprof's profile.proto. Writing them takes only two of the wire format's
// types, so no library is needed: a number is a varint, and all else is a length and bytes.
#include "runtime/profiles/pprof.h"

#include <fmt/core.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <string_view>
#include <utility>

#include "frontend/lower/lower.h"
#include "runtime/output/summary.h"
#include "runtime/symbols/symbols.h"
#include "system/base/owned.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// The numbers of the fields that we write.
namespace proto {
enum class Profile {
  sample_type = 1,
  sample,
  mapping,
  location,
  function,
  string,
  time = 9,
  duration
};
enum class ValueType { type = 1, unit };
enum class Sample { location = 1, value, label };
enum class Label { key = 1, text };
enum class Mapping { limit = 3, file = 5, build_id, has_functions };
enum class Location { mapping = 2, address, line };
enum class Line { function = 1, number };
enum class Function { name = 2, file = 4 };
constexpr int own_number = 1;  // in a Mapping, a Location and a Function
}  // namespace proto

std::string varint(uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  return bytes + static_cast<char>(number);
}

std::string proto_field(auto field, uint64_t number) {
  return varint(static_cast<uint64_t>(field) << 3) + varint(number);
}

std::string proto_field(auto field, const std::string& bytes) {
  return varint(static_cast<uint64_t>(field) << 3 | 2) + varint(bytes.size()) + bytes;
}

std::string gzipped(const std::string& bytes) {
  constexpr int window_bits_for_gzip = 15 + 16;
  z_stream stream{};
  const Owned<z_stream, deflateEnd> owner(&stream);
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits_for_gzip, 8,
               Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END || stream.total_in != bytes.size()) {
    throw Error("cannot compress the profile");
  }
  packed.resize(stream.total_out);
  return packed;
}

// pprof scales the units that it knows. Only a map's name can tell its unit, as in `@wait_usecs`.
std::string pprof_unit_of(const Map& map) {
  constexpr std::pair<std::string_view, const char*> units[] = {
      {"ns", "nanoseconds"},     {"nsecs", "nanoseconds"}, {"us", "microseconds"},
      {"usecs", "microseconds"}, {"ms", "milliseconds"},   {"msecs", "milliseconds"},
      {"bytes", "bytes"}};
  const std::string last_word = split(map.name.substr(1), '_').back();
  for (const auto& [word, unit] : units) {
    if (word == last_word && !counts_events(map.value)) return unit;
  }
  return "count";
}

// "comm" for `comm`, and "name" for `$task.name`. Empty for any other kind of expression.
std::string label_from_source(std::string_view text) {
  const auto is_of_name = [](unsigned char letter) {
    return isalnum(letter) != 0 || letter == '_';
  };
  const std::string_view last = text.substr(text.find_last_of("$.>") + 1);
  const bool is_name = !last.empty() && isdigit(static_cast<unsigned char>(last[0])) == 0 &&
                       std::ranges::all_of(last, is_of_name) &&
                       text.find(' ') == std::string_view::npos;
  return is_name ? std::string(last) : "";
}

// The parts of a key have no names of their own, unless the script gives them some. So they are
// named after the expressions in the first update of the map, and otherwise by their position.
std::vector<std::string> names_of_key_parts(const Program& program, const Map& map) {
  if (!is_plain_tuple(map.key)) return {""};
  std::vector<std::string> names = map.key.details->names;
  for (const Handler& handler : program.handlers) {
    for_each_node(handler.body, [&](const Node& node) {
      const auto* access = node.as<op::Map>();
      if (!names.empty() || access == nullptr || program.maps[access->map].name != map.name ||
          node.operands.size() != 2 || node.operands[0].as<op::Tuple>() == nullptr) {
        return;
      }
      for (const Node& part : node.operands[0].operands) {
        names.push_back(part.span.source != nullptr ? label_from_source(part.span.text()) : "");
      }
    });
  }
  names.resize(map.key.elements().size());
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (name->empty() || std::find(names.begin(), name, *name) != name) {
      *name = fmt::format("key{}", name - names.begin());
    }
  }
  return names;
}

}  // namespace

uint64_t PprofPrinter::Table::number_of(const std::string& entry) {
  const auto [place, is_new] = numbers_.try_emplace(entry, numbers_.size() + 1);
  if (is_new) in_order_.push_back(&place->first);
  return place->second;
}

PprofPrinter::PprofPrinter(const Program& program, Sink& sink, Renderer& renderer)
    : StackPrinter(program, sink, renderer) {
  if (isatty(sink.descriptor()) != 0) {
    throw Error("a pprof profile is binary, and would garble the terminal", "add -o FILE");
  }
  for (const Map* map : profiles()) key_names_[map->name] = names_of_key_parts(program, *map);
}

// Readers divide by the duration, so it must not include the time that naming the frames takes.
void PprofPrinter::stop() {
  duration_ = clock_->elapsed();
  started_on_date_ = clock_->clock(CLOCK_REALTIME) - duration_;
}

// String 0 is the empty one.
uint64_t PprofPrinter::string_number(const std::string& text) {
  return text.empty() ? 0 : strings_.number_of(escaped(text));
}

// Processes load a file at different addresses. So we give each file one mapping that starts at 0,
// and a location's address is its offset in the file. pprof need not look for names itself.
uint64_t PprofPrinter::mapping_number(const Symbol& frame, PathStep::Origin origin) {
  const std::string file = origin == PathStep::kernel ? "[kernel]"
                           : frame.module.empty()     ? "[unknown]"
                                                      : frame.module;
  return mappings_.number_of(proto_field(proto::Mapping::limit, UINT64_MAX) +
                             proto_field(proto::Mapping::file, string_number(file)) +
                             proto_field(proto::Mapping::build_id, string_number(frame.build_id)) +
                             proto_field(proto::Mapping::has_functions, 1));
}

// A location is one address. It has a line for each call that was inlined there, innermost first.
std::vector<uint64_t> PprofPrinter::locations_of(const Part& stack, PathStep::Origin origin) {
  std::vector<uint64_t> locations;
  std::string lines;
  for (const Symbol& frame : renderer().frames(stack.type, stack.value)) {
    const uint64_t function =
        functions_.number_of(proto_field(proto::Function::name, string_number(frame.function())) +
                             proto_field(proto::Function::file, string_number(frame.source_file)));
    lines += proto_field(proto::Location::line, proto_field(proto::Line::function, function) +
                                                    proto_field(proto::Line::number, frame.line));
    if (frame.is_inlined) continue;
    const bool is_in_file = origin == PathStep::user && !frame.module.empty();
    // pprof would take a script's source file for a binary.
    const uint64_t mapping = frame.is_interpreted ? 0 : mapping_number(frame, origin);
    locations.push_back(locations_.number_of(
        proto_field(proto::Location::mapping, mapping) +
        proto_field(proto::Location::address, is_in_file ? frame.file_offset : frame.address) +
        std::exchange(lines, "")));
  }
  return locations;
}

// Names must be looked up while the processes are known, so the sample is encoded here, all but its
// values. The path has only the map's name and the sample's number.
Path PprofPrinter::path_of(const Map& map, const Value& key) {
  const std::vector<KeyStep> steps = steps_of(map, key);
  std::string sample;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    if (!step->part.type.is_stack()) continue;
    for (const uint64_t location : locations_of(step->part, origin_of(step->part.type))) {
      sample += proto_field(proto::Sample::location, location);
    }
  }
  // pprof would leave a sample without frames out of its views.
  if (sample.empty()) {
    const uint64_t function =
        functions_.number_of(proto_field(proto::Function::name, string_number("[no stack]")));
    sample = proto_field(
        proto::Sample::location,
        locations_.number_of(
            proto_field(proto::Location::mapping, mapping_number({}, PathStep::user)) +
            proto_field(proto::Location::line, proto_field(proto::Line::function, function))));
  }
  for (const auto& [part, index] : steps) {
    if (part.type.is_stack()) continue;
    const std::string text = renderer().text(part.type, part.value, Escaping::none);
    sample +=
        proto_field(proto::Sample::label,
                    proto_field(proto::Label::key, string_number(key_names_[map.name][index])) +
                        proto_field(proto::Label::text, string_number(text)));
  }
  return {{.name = map.name, .origin = PathStep::label, .number = samples_.number_of(sample)}};
}

void PprofPrinter::write(const Profile& profile) {
  std::string bytes = proto_field(proto::Profile::time, started_on_date_) +
                      proto_field(proto::Profile::duration, duration_);
  for (const Map* map : profiles()) {
    const std::string name = map->name != "@"            ? map->name.substr(1)
                             : counts_events(map->value) ? "samples"
                                                         : "value";
    bytes +=
        proto_field(proto::Profile::sample_type,
                    proto_field(proto::ValueType::type, string_number(name)) +
                        proto_field(proto::ValueType::unit, string_number(pprof_unit_of(*map))));
  }
  for (const auto& [path, weight] : profile) {
    std::string sample = *samples_.entries()[path.front().number - 1];
    for (const Map* map : profiles()) {
      sample += proto_field(proto::Sample::value, map->name == path.front().name ? weight : 0);
    }
    bytes += proto_field(proto::Profile::sample, sample);
  }
  for (const auto& [field, table] : {std::pair(proto::Profile::mapping, &mappings_),
                                     std::pair(proto::Profile::location, &locations_),
                                     std::pair(proto::Profile::function, &functions_)}) {
    uint64_t number = 0;
    for (const std::string* entry : table->entries()) {
      bytes += proto_field(field, proto_field(proto::own_number, ++number) + *entry);
    }
  }
  bytes += proto_field(proto::Profile::string, std::string());
  for (const std::string* text : strings_.entries())
    bytes += proto_field(proto::Profile::string, *text);
  sink().write(gzipped(bytes));
}

}  // namespace corescope
