// --live: redraws the script's report and its maps in the terminal every second, with their
// largest entries on top. Before the first frame and after the last one, output is printed as plain
// text.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "runtime/live/rehearsal.h"
#include "runtime/live/screen.h"
#include "runtime/output/text_printer.h"
#include "runtime/run/observer.h"

namespace corescope {

// Throws Error unless `sink` is a terminal.
Output live_view(const Program& program, Sink& sink, Renderer& renderer);

class LivePrinter : public TextPrinter {
 public:
  LivePrinter(const Program& program, Sink& sink, Renderer& renderer);

  void rehearse(Rehearsal& rehearsal);
  void draw(Host& host, Rehearsal& rehearsal);
  // A descriptor that becomes readable when the screen must be drawn again, because the window has
  // changed its size or the process has been continued.
  int changes() const { return changes_.get(); }

  void text(std::string_view kind, std::string_view text) override;
  void row(std::string_view printed, std::span<const Value> names, std::span<const Node> arguments,
           std::span<const Value> values) override;
  void value(const Type& type, const Value& value) override;
  void map(const Map& map, std::vector<MapEntry> entries, MapView view) override;
  void stop() override;

 private:
  using Pane = std::vector<std::string>;  // the lines of one map

  void note(const std::string& line) override;
  Pane pane_of(const Map& map, std::vector<MapEntry> entries, MapView view);
  std::vector<Pane> current_panes(Host& host, Rehearsal& rehearsal);

  const Program& program_;
  Descriptor changes_;
  std::optional<Screen> screen_;
  // If the script prints a map itself, the screen shows the map as it was then, because such a
  // script usually clears the map right afterwards.
  std::map<const Map*, Pane> printed_;
  std::string report_;  // what the last rehearsal of `end` printed
  bool is_rehearsing_ = false;
  std::string heading_;  // of the rows in the log, if the script printed it before the first frame
  std::deque<std::string> log_{""};  // the script's other output; the last line is unfinished
  uint64_t dropped_lines_ = 0;
};

}  // namespace corescope
