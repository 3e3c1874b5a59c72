// -f text, the default format. It lays results out as bpftrace does.
#pragma once

#include "runtime/output/printer.h"
#include "runtime/output/summary.h"

namespace corescope {

class TextPrinter : public Printer {
 public:
  using Printer::Printer;

  void text(std::string_view /*kind*/, std::string_view text) override { sink().write(text); }
  void value(const Type& type, const Value& value) override;
  void map(const Map& map, std::vector<MapEntry> entries, MapView view) override;
  // The first newline ends the line on which the terminal showed ^C.
  void before_final_maps() override { sink().write("\n\n"); }
};

// Appends one entry of a map, such as "@calls[bash]: 3", with its newline.
void append_entry(std::string& out, Renderer& renderer, const Map& map, const MapEntry& entry,
                  uint64_t divisor, BucketRange buckets = {});
// Appends only the "@calls[bash]".
void append_entry_name(std::string& out, Renderer& renderer, const Map& map, const Value& key);

// Applies the divisor of `print` to an integer or a float. Any other value is returned as it is.
Value scaled(const Type& type, Value value, uint64_t divisor);

}  // namespace corescope
