// -f json: prints one JSON object on each line, in the same shapes as bpftrace.
#pragma once

#include <optional>

#include "runtime/output/names.h"
#include "runtime/output/printer.h"

namespace corescope {

class JsonPrinter : public Printer {
 public:
  using Printer::Printer;

  void use_clock(RunClock& clock) override { clock_ = &clock; }
  void start(uint32_t probes) override;
  void loss(const LossRecord& record) override;
  void text(std::string_view kind, std::string_view text) override;
  void formatted(std::string_view printed, std::span<const Node> arguments,
                 std::span<const Value> values) override;
  void row(std::string_view printed, std::span<const Value> names, std::span<const Node> arguments,
           std::span<const Value> values) override;
  void notice(const Node& call, std::span<Value> operands) override;
  void value(const Type& type, const Value& value) override;
  void map(const Map& map, std::vector<MapEntry> entries, MapView view) override;
  void message(Severity severity, Span span, std::string_view text) override;

 private:
  std::string& open_record(std::string_view type);
  void close_record();
  void append_value(std::string& out, const Type& type, const Value& value, uint64_t divisor = 0);
  std::string key_name(const Map& map, const Value& key);

  RunClock* clock_ = nullptr;
  ClockOffset run_began_;               // on the wall clock
  std::optional<uint64_t> printed_at_;  // when a kernel probe printed the next record, as `elapsed`
};

}  // namespace corescope
