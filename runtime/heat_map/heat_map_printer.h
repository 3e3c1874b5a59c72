// -f heatmap: the histograms that a script prints at intervals, as time against value. The picture
// is written once, at the end. Whatever else the script prints goes to stderr, as text.
#pragma once

#include <map>

#include "runtime/heat_map/histogram_history.h"
#include "runtime/output/caption.h"
#include "runtime/output/text_printer.h"

namespace corescope {

class HeatMapPrinter : public Printer {
 public:
  // Throws Error if the program has no histogram.
  HeatMapPrinter(const Program& program, Sink& sink, Renderer& renderer);

  void use_clock(RunClock& clock) override { clock_ = &clock; }
  void use_subject(const std::string& subject) override { caption_.set_subject(subject); }
  void loss(const LossRecord& record) override;
  void finish() override;

  void text(std::string_view kind, std::string_view text) override { rest_.text(kind, text); }
  void value(const Type& type, const Value& value) override { rest_.value(type, value); }
  void map(const Map& map, std::vector<MapEntry> entries, MapView view) override;
  void emptying(const Map& map) override;

 private:
  const Program& program_;
  Sink errors_;
  TextPrinter rest_;
  RunClock* clock_ = nullptr;
  Caption caption_;
  std::map<const Map*, HistogramHistory> histories_;
};

}  // namespace corescope
