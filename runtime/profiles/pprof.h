// -f pprof: the profiles as one gzipped protocol buffer, which `go tool pprof` and most profiling
// services read. Each map is one kind of sample value, and the parts of a key that are not stacks
// are the sample's labels.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/maps/run_clock.h"
#include "runtime/profiles/stack_printer.h"

namespace corescope {

class PprofPrinter : public StackPrinter {
 public:
  // Throws Error if the output is a terminal.
  PprofPrinter(const Program& program, Sink& sink, Renderer& renderer);

  void use_clock(RunClock& clock) override { clock_ = &clock; }
  void stop() override;

 private:
  // pprof keeps each string, file, function and location once, and refers to it by its number.
  class Table {
   public:
    uint64_t number_of(const std::string& entry);  // counts from 1
    const std::vector<const std::string*>& entries() const { return in_order_; }

   private:
    std::map<std::string, uint64_t> numbers_;
    std::vector<const std::string*> in_order_;
  };

  Path path_of(const Map& map, const Value& key) override;
  void write(const Profile& profile) override;

  uint64_t string_number(const std::string& text);
  uint64_t mapping_number(const Symbol& frame, PathStep::Origin origin);
  std::vector<uint64_t> locations_of(const Part& stack, PathStep::Origin origin);

  std::map<std::string, std::vector<std::string>> key_names_;  // by the map's name
  RunClock* clock_ = nullptr;
  uint64_t duration_ = 0, started_on_date_ = 0;  // in nanoseconds
  // All but the strings are encoded messages, which lack only their own number.
  Table strings_, mappings_, functions_, locations_, samples_;
};

}  // namespace corescope
