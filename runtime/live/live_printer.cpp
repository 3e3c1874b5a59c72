#include "runtime/live/live_printer.h"

#include <fmt/core.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <csignal>
#include <ctime>

#include "runtime/output/entries.h"
#include "runtime/output/names.h"
#include "system/base/clock.h"
#include "system/base/text.h"

namespace corescope {
namespace {

constexpr size_t kept_lines = 1000;

// Shares the screen's rows among the panes by dealing them out one at a time. So a short pane is
// shown whole, and the long ones share what is left equally.
std::vector<size_t> share_rows(size_t rows, const std::vector<size_t>& wanted) {
  std::vector<size_t> given(wanted.size());
  while (rows > 0 && given != wanted) {
    for (size_t i = 0; i < wanted.size() && rows > 0; ++i) {
      if (given[i] == wanted[i]) continue;
      ++given[i];
      --rows;
    }
  }
  return given;
}

// Shortens a pane to `rows` lines. A histogram keeps its heading and the lines around its longest
// bar.
void cut_pane(std::vector<std::string>& pane, size_t rows) {
  if (pane.size() <= rows) return;
  const auto peak =
      std::ranges::find_if(pane, [](const auto& line) { return line.ends_with("@|"); });
  if (peak != pane.end() && rows >= 4) {
    const auto kept = static_cast<ptrdiff_t>(rows - 2);
    const ptrdiff_t first = std::min(peak - pane.begin() - (kept - 1) / 2, std::ssize(pane) - kept);
    if (first > 2) *pane.erase(pane.begin() + 1, pane.begin() + first - 1) = "...";
  }
  if (pane.size() <= rows) return;
  pane.resize(rows);
  if (rows > 0) pane.back() = "...";
}

std::vector<std::string> lines_of_pane(std::string text) {
  text.erase(text.find_last_not_of('\n') + 1);
  text.erase(0, text.find_first_not_of('\n'));
  return text.empty() ? std::vector<std::string>() : split(text, '\n');
}

class Redrawer : public Observer {
 public:
  explicit Redrawer(LivePrinter& printer) : printer_(printer) {}

  void observe(Runner& run) override {
    Rehearsal& rehearsal = rehearsal_.emplace(run);
    const auto draw = [this, &run, &rehearsal] {
      printer_.rehearse(rehearsal);
      run.with_printed_maps([&] { printer_.draw(run, rehearsal); });
    };
    run.every(second, draw);
    run.events().watch(printer_.changes(), draw);
  }

 private:
  LivePrinter& printer_;
  std::optional<Rehearsal> rehearsal_;
};

}  // namespace

Output live_view(const Program& program, Sink& sink, Renderer& renderer) {
  auto printer = std::make_unique<LivePrinter>(program, sink, renderer);
  auto redrawer = std::make_unique<Redrawer>(*printer);
  return {std::move(printer), std::move(redrawer)};
}

LivePrinter::LivePrinter(const Program& program, Sink& sink, Renderer& renderer)
    : TextPrinter(sink, renderer), program_(program) {
  if (isatty(sink.descriptor()) == 0) {
    throw Error("--live needs a terminal",
                "to write a report each second, add `interval:1s { print(@name); }`");
  }
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGWINCH);
  sigaddset(&signals, SIGCONT);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  changes_ = Descriptor(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
}

LivePrinter::Pane LivePrinter::pane_of(const Map& map, std::vector<MapEntry> entries,
                                       MapView view) {
  size_t rows = screen_->rows();
  uint64_t top = view.top != 0 ? std::min<uint64_t>(view.top, rows) : rows;
  std::vector<MapEntry*> order = in_print_order(map, entries, top, renderer());
  const BucketRange buckets = shared_buckets(map, order, renderer());
  std::string text;
  for (auto entry = order.rbegin(); entry != order.rend(); ++entry) {
    append_entry(text, renderer(), map, **entry, view.divisor, buckets);
  }
  return lines_of_pane(std::move(text));
}

void LivePrinter::rehearse(Rehearsal& rehearsal) {
  if (!screen_) screen_.emplace(sink());
  if (!rehearsal.is_due()) return;
  report_.clear();
  is_rehearsing_ = true;
  rehearsal.perform();
  is_rehearsing_ = false;
}

std::vector<LivePrinter::Pane> LivePrinter::current_panes(Host& host, Rehearsal& rehearsal) {
  std::vector<Pane> panes{lines_of_pane(report_)};
  for (uint32_t i = 0; i < program_.maps.size(); ++i) {
    const Map& map = program_.maps[i];
    if (printed_.contains(&map)) {
      panes.push_back(printed_.at(&map));
    } else if (map.printed_at_exit) {
      // `end` may complete a map, as with the waits that are not over. It may also just clear it.
      MapStore* completed = rehearsal.result(i);
      MapStore& store = completed != nullptr && completed->size() > 0 ? *completed : host.map(i);
      panes.push_back(pane_of(map, store.entries(), {}));
    }
  }
  std::erase(panes, Pane());
  return panes;
}

void LivePrinter::draw(Host& host, Rehearsal& rehearsal) {
  signalfd_siginfo pending[2];
  [[maybe_unused]] ssize_t taken = read(changes_.get(), pending, sizeof pending);

  std::vector<Pane> panes = current_panes(host, rehearsal);
  size_t logged = log_.size() - size_t{log_.back().empty()};
  std::vector<size_t> wanted;  // each pane has an empty line above it
  for (const Pane& pane : panes) wanted.push_back(pane.size() + 1);
  Pane above_log{""};
  if (!heading_.empty()) above_log.push_back(heading_);
  wanted.push_back(logged == 0 && heading_.empty() ? 0 : above_log.size() + logged);
  std::vector<size_t> rows = share_rows(screen_->rows() - 1, wanted);

  std::vector<std::string> lines{
      fmt::format("\033[7m corescope  {}  tracing for {} s  Ctrl-C ends \033[m",
                  wall_time("%T", now(CLOCK_REALTIME), CLOCK_REALTIME), host.elapsed() / second)};
  for (size_t i = 0; i < panes.size(); ++i) {
    if (rows[i] == 0) continue;
    cut_pane(panes[i], rows[i] - 1);
    lines.emplace_back();
    lines.insert(lines.end(), panes[i].begin(), panes[i].end());
  }
  for (size_t row = 0; row < rows.back(); ++row) {
    lines.push_back(row < above_log.size() ? above_log[row] : log_[logged - rows.back() + row]);
  }
  if (lines.size() == 1 && std::ranges::none_of(program_.maps, &Map::printed_at_exit)) {
    lines.insert(lines.end(), {"", "This script has no map to draw, and has printed nothing yet."});
  }
  screen_->draw(lines);
}

void LivePrinter::text(std::string_view kind, std::string_view text) {
  if (!screen_) return TextPrinter::text(kind, text);
  if (is_rehearsing_) {
    report_ += text;
    return;
  }
  for (char byte : text) {
    if (byte == '\n') {
      log_.emplace_back();
    } else {
      log_.back() += byte;
    }
  }
  for (; log_.size() > kept_lines + 1; log_.pop_front()) ++dropped_lines_;
}

void LivePrinter::row(std::string_view printed, std::span<const Value> names,
                      std::span<const Node> /*arguments*/, std::span<const Value> /*values*/) {
  // A heading that comes again, with each report, scrolls with its rows.
  if (names.empty() && !is_rehearsing_)
    heading_ = screen_ ? "" : printed.substr(0, printed.find('\n'));
  text("printf", printed);
}

void LivePrinter::value(const Type& type, const Value& value) {
  text("value", renderer().text(type, value) + '\n');
}

void LivePrinter::map(const Map& map, std::vector<MapEntry> entries, MapView view) {
  if (!screen_) return TextPrinter::map(map, std::move(entries), view);
  printed_[&original_of(program_, map)] = pane_of(map, std::move(entries), view);
}

void LivePrinter::note(const std::string& line) {
  if (!screen_) return TextPrinter::note(line);
  text("note", line + '\n');
}

// The script's other output was shown only inside the frames, which vanish with the alternate
// screen. So it is written again, to the normal screen.
void LivePrinter::stop() {
  screen_.reset();
  if (dropped_lines_ > 0) {
    note(fmt::format("corescope: warning: --live keeps the last {} lines of output; {} are gone",
                     kept_lines, dropped_lines_));
  }
  for (const std::string& line : log_) sink().write(&line == &log_.back() ? line : line + '\n');
}

}  // namespace corescope
