// Records are written straight into the sink's buffer. Building a JSON tree first would cost more
// than tracing the event did, and would hold a large map in memory twice.
#include "runtime/output/json_printer.h"

#include <fmt/format.h>

#include <cmath>
#include <ctime>
#include <iterator>
#include <utility>

#include "runtime/output/entries.h"
#include "runtime/output/names.h"
#include "runtime/output/summary.h"
#include "runtime/output/text_printer.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

// Separates the items of a list: a call gives "" the first time, and a comma from then on.
class Comma {
 public:
  const char* operator()() { return std::exchange(text_, ", "); }

 private:
  const char* text_ = "";
};

void append_json_summary(std::string& out, const Aggregation& aggregation, const Words& cells,
                         uint64_t divisor, BucketRange buckets = {}) {
  auto number = [&](__int128 value) { return fmt::format("{}", divided(value, divisor)); };
  Comma comma;
  switch (aggregation.shape()) {
    case AggregationShape::histogram: {
      out += '[';
      auto [first, end] = buckets.value_or(aggregation.used_buckets(cells));
      for (uint32_t i = first; i < end; ++i) {
        auto [low, high] = aggregation.bounds(i);
        (out += comma()) += '{';
        if (low) out += fmt::format(R"("min": {}, )", *low);
        if (high) out += fmt::format(R"("max": {}, )", *high - 1);
        out += fmt::format(R"("count": {}}})", number(cells[i]));
      }
      out += ']';
      break;
    }
    case AggregationShape::series:
      out += '[';
      for (const SeriesPoint& point : aggregation.series(cells)) {
        out +=
            fmt::format(R"({}{{"interval_start": "{}", "value": {}}})", comma(),
                        wall_time("%FT%T.%f%z", point.time, CLOCK_BOOTTIME), number(point.value));
      }
      out += ']';
      break;
    case AggregationShape::states:
      out += '{';
      for (size_t i = 0; i < aggregation.states->values.size(); ++i) {
        append_json_string(out += comma(), aggregation.states->values[i].first);
        out += ": " + number(aggregation.state_times(cells)[i]);
      }
      out += '}';
      break;
    case AggregationShape::stats:
      out += '{';
      for (const AggregationField& field : aggregation.row().fields) {
        append_json_string(out += comma(), field.name);
        out += ": " + field_text(aggregation, field, cells, divisor);
      }
      out += '}';
      break;
    case AggregationShape::number:
      out += number(aggregation.number(cells));
      break;
  }
}

std::string_view record_type(const Type& value) {
  return value.is(Kind::aggregation) ? value.aggregation().row().json_type : "map";
}

}  // namespace

std::string& JsonPrinter::open_record(std::string_view type) {
  return ((sink().buffer() += R"({"type": ")") += type) += R"(", "data": )";
}

// A kernel probe's record gets the time at which the probe ran, and not the later one at which user
// space read it from the ring.
void JsonPrinter::close_record() {
  uint64_t time = clock_->clock(CLOCK_REALTIME);
  if (printed_at_) {
    time = run_began_.update(time - clock_->elapsed()) + *std::exchange(printed_at_, std::nullopt);
  }
  fmt::format_to(std::back_inserter(sink().buffer()), R"(, "time": {}.{:06})", time / second,
                 time % second / 1000);
  sink().write("}\n");
}

void JsonPrinter::notice(const Node& /*call*/, std::span<Value> operands) {
  printed_at_ = operands[1].bits();
}

void JsonPrinter::append_value(std::string& out, const Type& type, const Value& value,
                               uint64_t divisor) {
  bool is_text = type.is(Kind::array) && type.element().is_char;
  if (type.is(Kind::aggregation)) {
    append_json_summary(out, type.aggregation(), value.words(), divisor);
  } else if (type.is(Kind::nothing) ||
             (type.is(Kind::floating) && !std::isfinite(value.number()))) {
    out += "null";
  } else if (type.is(Kind::pointer)) {
    append_integer(out, value.bits(), false);
  } else if ((type.is_scalar() && type.enumeration() == nullptr) || type.is(Kind::floating)) {
    renderer().append(out, type, scaled(type, value, divisor));
  } else if (is_plain_tuple(type) || type.is(Kind::record) || type.is(Kind::list) ||
             (type.is(Kind::array) && !is_text)) {
    bool has_names = type.is(Kind::record) || !type.details->names.empty();
    out += has_names ? '{' : '[';
    Comma comma;
    for (const Part& part : parts_of(type, value)) {
      out += comma();
      if (has_names) {
        append_json_string(out, part.name);
        out += ": ";
      }
      append_value(out, part.type, part.value);
    }
    out += has_names ? '}' : ']';
  } else {
    append_json_string(out, renderer().text(type, value, Escaping::none));
  }
}

// Gives a map's key as one JSON name, with its parts joined by commas. If there are several parts,
// a comma inside one of them is escaped.
std::string JsonPrinter::key_name(const Map& map, const Value& key) {
  std::span<const Value> parts = key_parts(map, key);
  std::string name;
  for (size_t i = 0; i < parts.size(); ++i) {
    std::string part;
    renderer().append(part, key_types(map)[i], parts[i], {Escaping::none, 4});
    if (i > 0) name += ',';
    for (char byte : part) {
      name += byte == ',' && parts.size() > 1 ? "\\x2c" : std::string_view(&byte, 1);
    }
  }
  return escaped(name, Escaping::invalid);
}

void JsonPrinter::map(const Map& map, std::vector<MapEntry> entries, MapView view) {
  if (entries.empty()) return printed_at_.reset();
  std::vector<MapEntry*> order = in_print_order(map, entries, view.top, renderer());
  std::string& out = open_record(record_type(map.value));
  append_json_string(out += '{', map.name);
  out += ": ";
  if (map.is_keyless()) {
    append_value(out, map.value, order[0]->value, view.divisor);
    out += '}';
    close_record();
    return;
  }

  out += '{';
  Comma comma;
  NameDeduplicator names;
  const BucketRange buckets = shared_buckets(map, order, renderer());
  for (const MapEntry* entry : order) {
    std::string name = key_name(map, entry->key);
    append_json_string(out += comma(), map.key.is_scalar() ? name : names.distinct(name));
    out += ": ";
    if (buckets) {
      append_json_summary(out, map.value.aggregation(), entry->value.words(), view.divisor,
                          buckets);
    } else {
      append_value(out, map.value, entry->value, view.divisor);
    }
    sink().commit();
  }
  out += "}}";
  if (key_types(map).size() > 1) {
    out += R"(, "keys": [)";
    comma = {};
    for (const MapEntry* entry : order) {
      append_value(out += comma(), map.key, entry->key);
      sink().commit();
    }
    out += ']';
  }
  close_record();
}

void JsonPrinter::text(std::string_view kind, std::string_view text) {
  if (kind == "join") text.remove_suffix(1);  // its newline
  append_json_string(open_record(kind), text);
  close_record();
}

void JsonPrinter::formatted(std::string_view printed, std::span<const Node> arguments,
                            std::span<const Value> values) {
  std::string& out = open_record("printf");
  append_json_string(out, printed);
  out += R"(, "values": [)";
  Comma comma;
  for (size_t i = 0; i < values.size(); ++i)
    append_value(out += comma(), arguments[i].type, values[i]);
  out += ']';
  close_record();
}

void JsonPrinter::row(std::string_view /*printed*/, std::span<const Value> names,
                      std::span<const Node> arguments, std::span<const Value> values) {
  if (names.empty()) return printed_at_.reset();
  std::string& out = open_record("row") += '{';
  Comma comma;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].bytes().empty()) continue;
    append_json_string(out += comma(), names[i].bytes());
    append_value(out += ": ", arguments[i].type, values[i]);
  }
  out += '}';
  close_record();
}

void JsonPrinter::value(const Type& type, const Value& value) {
  append_value(open_record("value"), type, value);
  close_record();
}

void JsonPrinter::start(uint32_t probes) {
  open_record("attached_probes") += fmt::format(R"({{"probes": {}}})", probes);
  close_record();
}

void JsonPrinter::loss(const LossRecord& record) {
  std::string& out = open_record("lost_events");
  out += fmt::format(R"({{"events": {}, "line": {}, "cause": )", record.count, record.line);
  append_json_string(out, record.cause);
  append_json_string(out += R"(, "message": )", record.message);
  out += '}';
  close_record();
  Printer::loss(record);
}

void JsonPrinter::message(Severity severity, Span span, std::string_view text) {
  std::string& out = sink().buffer();
  out +=
      fmt::format(R"({{"type": "{}", "msg": )", severity == Severity::error ? "errorf" : "warnf");
  append_json_string(out, text);
  append_json_string(out += R"(, "filename": )", span.source != nullptr ? span.source->name : "");
  out += fmt::format(R"(, "line": {}, "col": {})", span.line(), span.column());
  close_record();
}

}  // namespace corescope
