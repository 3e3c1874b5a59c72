#include "runtime/run/runner.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/program/tree.h"
#include "runtime/maps/local_map.h"
#include "runtime/run/losses.h"
#include "runtime/run/signals.h"
#include "runtime/symbols/symbols.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

std::vector<std::unique_ptr<MapStore>> local_maps(const Program& program, Host& host) {
  std::vector<std::unique_ptr<MapStore>> maps;
  maps.reserve(program.maps.size());
  for (const Map& map : program.maps) maps.push_back(std::make_unique<LocalMap>(map, host));
  return maps;
}

template <typename Visit>
void each_user_hook(const Program& program, const HookKind& kind, Visit visit) {
  for (const Entry& entry : program.user_entries) {
    if (&entry.kind() != &kind) continue;
    for (const Case& one : entry.cases) {
      for (const uint32_t hook : one.hooks) visit(one, hook);
    }
  }
}

// Such a timer measures the time between its ticks, so nothing is lost if some are dropped.
bool only_tends_probes(const Node& body) {
  bool tends = false;
  for_each_node(body, [&](const Node& node) { tends |= node.calls(Builtin::watch_returns); });
  return tends;
}

}  // namespace

Runner::Runner(const Program& program, const RunOptions& options, SharedMemory& memory,
               Printer& printer, Kernel& kernel)
    : program_(program),
      options_(options),
      memory_(memory),
      printer_(printer),
      maps_(local_maps(program, *this)),
      evaluator_(program, *this, printer, kernel) {
  printer.use_clock(*this);
  each_user_hook(program, hook::Interval::kind, [&](const Case& fired, uint32_t hook) {
    every(program.hooks[hook].as<hook::Interval>()->nanoseconds,
          [this, &fired, hook] { run_handlers(fired, hook); });
    timers_.back().fired = &fired;
  });
  if (options.duration != 0) every(options.duration, [this] { ask_to_end(); });
}

void Runner::count_script_loss(size_t index, uint64_t doubt) {
  const size_t offset = script_loss_offset(program_.sites.size(), index);
  ++memory_.word(offset);
  memory_.word(offset + 8) += doubt;
}

// The word holds the exit status plus one, or 0 for no request. A failing status replaces an
// earlier exit(0), but nothing replaces a failing one.
void Runner::request_exit(int status) {
  for (uint64_t replaced : {0, 1}) {
    memory_.control(&Control::exit_request)
        .compare_exchange_strong(replaced, uint64_t{static_cast<uint8_t>(status)} + 1);
  }
}

int Runner::take_exit_status() {
  const uint64_t request = memory_.control(&Control::exit_request).exchange(0);
  return request == 0 ? 0 : static_cast<uint8_t>(request - 1);
}

// A loop that is running when a signal comes may be printing a report, so it gets a second to
// finish. A signal from before `end` started does not break off the loops of `end`.
bool Runner::interrupted() {
  const uint64_t requested = signals::end_requested_at();
  return requested > concluding_since_ && now() - requested > second;
}

bool Runner::should_end() const {
  return is_ending_ || memory_.control(&Control::exit_request) != 0 ||
         signals::end_requested_at() != 0 || printer_.sink().closed();
}

void Runner::add_maps(const Case& fired, std::vector<uint32_t>& maps) const {
  for (const uint32_t handler : fired.handlers) {
    for (const uint32_t map : program_.handlers[handler].maps) {
      if (std::ranges::find(maps, map) == maps.end()) maps.push_back(map);
    }
  }
}

void Runner::run_handlers(const Case& fired, uint32_t hook) {
  for (const uint32_t handler : fired.handlers) evaluator_.run(program_.handlers[handler], hook);
}

void Runner::run_case(const Case& fired, uint32_t hook) {
  std::vector<uint32_t> maps;
  add_maps(fired, maps);
  with_maps(maps, [&] { run_handlers(fired, hook); });
}

void Runner::fire(const HookKind& kind) {
  each_user_hook(program_, kind, [&](const Case& fired, uint32_t hook) { run_case(fired, hook); });
}

void Runner::fire_signal(int number) {
  each_user_hook(program_, hook::Signal::kind, [&](const Case& fired, uint32_t hook) {
    if (program_.hooks[hook].as<hook::Signal>()->number == number) run_case(fired, hook);
  });
}

void Runner::every(uint64_t period, std::function<void()> action) {
  timers_.push_back({.period = period, .next = period, .action = std::move(action)});
}

uint64_t Runner::next_tick() const {
  return timers_.empty() ? UINT64_MAX : std::ranges::min_element(timers_, {}, &Timer::next)->next;
}

// Schedules a timer's next tick, given that the time is now `until`. If the run was held up,
// several ticks may be due. Those more than 100 ms late are dropped and counted as lost. The more
// recent ones still run, unless the handler empties a windowed map: each of those ticks would wait
// for the running probes only to find an empty window, so they are merged into this one.
void Runner::set_next_tick(Timer& timer, uint64_t until) {
  constexpr uint64_t tolerance = 100 * millisecond;
  const auto first_after = [&](uint64_t time) { return (time / timer.period + 1) * timer.period; };
  const uint64_t following = timer.next + timer.period;
  timer.next = first_after(until);
  if (timer.fired == nullptr) return;
  const uint64_t recent = std::max(following, first_after(until - std::min(until, tolerance)));
  for (const uint32_t handler : timer.fired->handlers) {
    const Node& body = program_.handlers[handler].body;
    if (recent == following || only_tends_probes(body)) continue;
    memory_.word(loss_offset(body.site, Loss::tick_missed)) += (recent - following) / timer.period;
    break;
  }
  std::vector<uint32_t> maps;
  add_maps(*timer.fired, maps);
  if (std::ranges::none_of(maps, [&](uint32_t map) { return program_.maps[map].has_windows(); })) {
    timer.next = recent;
  }
}

// Runs the ticks that are due next, if they are due by `until`. Ticks of the same instant see the
// same windows of the maps. They run in the script's order, and before --duration ends the run.
void Runner::run_next_ticks(uint64_t until) {
  const uint64_t due = next_tick();
  if (due > until || should_end()) return;
  last_tick_ = until;
  std::vector<uint32_t> maps;
  for (const Timer& timer : timers_) {
    if (timer.next == due && timer.fired != nullptr) add_maps(*timer.fired, maps);
  }
  with_maps(maps, [&] {
    for (Timer& timer : timers_) {
      if (timer.next != due || should_end()) continue;
      set_next_tick(timer, until);
      timer.action();
    }
  });
}

std::vector<LossRecord> Runner::losses() {
  std::vector<LossRecord> records = counted_losses(program_, memory_, elapsed());
  for (const NameLoss& loss : printer_.renderer().symbols().losses()) {
    records.push_back(loss_record(loss.cause, {}, loss.count, loss.text));
  }
  for (LossRecord& record : printer_.losses()) records.push_back(std::move(record));
  return records;
}

void Runner::report_losses_so_far() {
  if (!options_.warnings) return;
  for (LossRecord& record : losses()) {
    uint64_t& reported = reported_[{record.cause, record.line}];
    if (record.count < 2 * reported) continue;
    reported = record.count;
    record.message += " (so far)";
    printer_.loss(record);
  }
}

void Runner::with_printed_maps(const std::function<void()>& work) {
  std::vector<uint32_t> printed;
  for (uint32_t index = 0; index < program_.maps.size(); ++index) {
    if (program_.maps[index].printed_at_exit) printed.push_back(index);
  }
  with_maps(printed, work);
}

// A new window would make a map look empty to probes that read it, so only aggregations get one.
std::vector<MapEntry> Runner::peek_at(uint32_t index) {
  std::vector<MapEntry> entries;
  const bool is_aggregation = program_.maps[index].value.is(Kind::aggregation);
  with_maps(is_aggregation ? std::vector{index} : std::vector<uint32_t>(),
            [&] { entries = map(index).entries(); });
  return entries;
}

int Runner::conclude() {
  printer_.stop();
  concluding_since_ = now();
  fire(hook::End::kind);
  if (program_.settings.print_maps_on_exit) with_printed_maps([&] { evaluator_.print_maps(); });
  printer_.sink().flush();
  const std::vector<LossRecord> lost = losses();
  if (!printer_.sink().closed()) {
    for (const LossRecord& record : lost) printer_.loss(record);
  }
  printer_.finish();

  constexpr int status_of_loss = 3;
  const int status = take_exit_status();
  return status == 0 && options_.strict && !lost.empty() ? status_of_loss : status;
}

}  // namespace corescope
