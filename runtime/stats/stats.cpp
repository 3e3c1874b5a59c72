#include "runtime/stats/stats.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "frontend/program/tree.h"
#include "runtime/stats/marks.h"
#include "system/base/clock.h"
#include "system/base/escape.h"

namespace corescope {
namespace {

// "850 ns", "12.3 us" and so on.
std::string short_duration(double nanoseconds) {
  if (nanoseconds < 1e3) return fmt::format("{:.0f} ns", nanoseconds);
  if (nanoseconds < 1e6) return fmt::format("{:.1f} us", nanoseconds / 1e3);
  if (nanoseconds < 1e9) return fmt::format("{:.1f} ms", nanoseconds / 1e6);
  return fmt::format("{:.2f} s", nanoseconds / 1e9);
}

struct Tally {
  std::array<uint64_t, mark_kinds> counts{};
  uint64_t entered_at = 0;  // of the firing under way in user space
  bool in_kernel = false, in_user_space = false;

  uint64_t& operator[](Mark mark) { return counts.at(static_cast<size_t>(mark)); }
};

class StatsReport : public Observer {
 public:
  explicit StatsReport(std::vector<StatsRow> rows)
      : rows_(std::move(rows)), tallies_(rows_.size()) {}

  void observe(Runner& run) override {
    run_ = &run;
    run.printer().watch_notices([this](std::span<Value> operands) { return take(operands); });
  }

  void finish() override {
    if (run_->options().dry_run) return;
    gather();
    std::vector<size_t> shown;
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (tallies_[row].in_kernel || tallies_[row].in_user_space) shown.push_back(row);
    }
    // The script's own blocks come first, in its order.
    std::ranges::sort(shown, {}, [&](size_t row) {
      const bool is_library = rows_[row].place.source->is_library;
      return std::tuple(is_library, is_library ? 0 : rows_[row].place.begin, row);
    });
    std::string text = fmt::format("\n{:>10} {:>10} {:>10} {:>9} {:>9}  {}\n", "FIRED", "HELD",
                                   "OTHERS", "TIME", "EACH", "PROBE");
    for (const size_t row : shown) text += line_of(rows_[row], tallies_[row]);
    fputs((text + explanation(shown)).c_str(), stderr);
  }

 private:
  bool take(std::span<Value> operands) {
    if (operands[0] != Value(stats_notice)) return false;
    Tally& tally = tallies_.at(operands[1].bits());
    const auto mark = static_cast<Mark>(operands[2].bits());
    tally[mark] += mark == Mark::left ? now() - tally.entered_at : 1;
    if (mark == Mark::entered) tally.entered_at = now();
    return true;
  }

  // Adds what the kernel has counted, and finds out on which side each row has code.
  void gather() {
    const Program& program = run_->program();
    std::map<std::string, uint32_t> maps;
    for (uint32_t i = 0; i < program.maps.size(); ++i) maps[program.maps[i].name] = i;
    for (size_t row = 0; row < rows_.size(); ++row) {
      for (const Mark mark : {Mark::entered, Mark::tested, Mark::held, Mark::left}) {
        const auto map = maps.find(counter_name(row, mark));
        if (map == maps.end()) continue;
        tallies_[row].in_kernel = true;
        for (const MapEntry& cpu : run_->map(map->second).entries()) {
          tallies_[row][mark] += cpu.value.bits();
        }
      }
    }
    for (const uint32_t index : handlers_of(program.user_entries)) {
      for_each_node(program.handlers[index].body, [&](const Node& node) {
        if (const auto row = marked_row(node)) tallies_.at(*row).in_user_space = true;
      });
    }
  }

  static std::string line_of(const StatsRow& row, Tally tally) {
    const uint64_t runs = tally[Mark::entered];
    // A probe of stdlib/ may still be firing, so its counts are not of one instant.
    const uint64_t fired = std::min(runs, tally[Mark::tested]);
    const auto time = static_cast<double>(tally[Mark::left]);
    const std::string place = row.place.source->is_library
                                  ? "library"
                                  : fmt::format("{}:{}", row.place.source->name, row.place.line());
    return fmt::format("{:>10} {:>10} {:>10} {:>9} {:>9}  {} ({}{})\n", fired, tally[Mark::held],
                       runs - fired, short_duration(time),
                       runs == 0 ? "-" : short_duration(time / static_cast<double>(runs)),
                       escaped(row.probe), escaped(place), tally.in_kernel ? "" : ", user space");
  }

  std::string explanation(const std::vector<size_t>& shown) {
    std::string text =
        "\nHELD counts the firings that passed the predicate, and OTHERS those that were turned\n"
        "away before it, as outside the target. EACH is TIME over FIRED and OTHERS together.\n";
    if (std::ranges::any_of(shown, [&](size_t row) { return rows_[row].is_event; })) {
      text +=
          "An event's TIME is also part of the TIME of a probe that fires it, if one is listed.\n";
    }
    if (run_->printer().renderer().kernel().is_recording()) {
      return text +
             "TIME is that of this replay. It leaves out what the probes cost when they were "
             "recorded.\n";
    }
    return text +
           "TIME is spent in the blocks, and includes some tens of ns a firing for measuring it. "
           "It\n"
           "leaves out the kernel's way to the probe and back, which takes microseconds for a "
           "uprobe,\n"
           "and what corescope does afterwards, such as formatting lines and naming stacks.\n";
  }

  std::vector<StatsRow> rows_;
  std::vector<Tally> tallies_;
  Runner* run_ = nullptr;
};

class StatsSuggestion : public Observer {
 public:
  void observe(Runner& run) override { run_ = &run; }

  void finish() override {
    const RunOptions& options = run_->options();
    const auto is_probe = [](const Hook& hook) { return hook.kind().runs_in_kernel(); };
    const bool has_probes = std::ranges::any_of(run_->program().hooks, is_probe) ||
                            run_->printer().renderer().kernel().is_recording();
    if (!has_probes || options.quiet || !options.warnings || options.dry_run || options.stays ||
        run_->printer().sink().has_written()) {
      return;
    }
    fputs(
        "corescope: note: there was no output; --stats shows how often each probe fired, and "
        "how often its predicate held\n",
        stderr);
  }

 private:
  Runner* run_ = nullptr;
};

}  // namespace

Stats make_stats(Interposer* inner) {
  const auto marker = std::make_shared<BlockMarker>(inner);
  return {marker.get(), &count_marks,
          [marker] { return std::make_unique<StatsReport>(marker->rows); }};
}

std::unique_ptr<Observer> stats_suggestion() { return std::make_unique<StatsSuggestion>(); }

}  // namespace corescope
