#include "runtime/replay/player.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "frontend/types/layout.h"
#include "frontend/types/operators.h"
#include "runtime/run/losses.h"
#include "runtime/run/signals.h"
#include "system/base/escape.h"

namespace corescope {

Player::Player(const Program& program, const RunOptions& options, SharedMemory& memory,
               Printer& printer, StoredRun& file, const StoredReads& reads)
    : Runner(program, options, memory, printer, file),
      file_(file),
      contents_(file.contents()),
      reads_(reads),
      listeners_(contents_.events.size()),
      processes_(file.processes()),
      from_(file.from()),
      origin_(file.origin(CLOCK_BOOTTIME)),
      now_(from_),
      defers_exit_(reads.repeats_run()) {
  for (uint32_t i = 0; i < contents_.events.size() && reads.repeats_run(); ++i) {
    if (contents_.events[i].name == "begin") begin_event_ = i;
    if (contents_.events[i].name == "end") end_event_ = i;
  }
  for (const Entry& entry : program.user_entries) {
    for (const Case& one : entry.cases) {
      for (const uint32_t hook : one.hooks) {
        const recording::Event* event = file.find_event(program.hooks[hook].name);
        if (event == nullptr || program.hooks[hook].provider != nullptr) continue;
        for (const uint32_t handler : one.handlers) {
          listeners_[event - contents_.events.data()].push_back({&program.handlers[handler], hook});
        }
      }
    }
  }
}

int Player::run() {
  signals::catch_all(program_);
  if (!options_.quiet) printer_.start(program_.probe_count);
  try {
    file_.read([this](const recording::Firing& firing) { return play(firing); });
    values_.clear();
    begin();
    advance(file_.until());
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception&) {
    if (has_begun_) conclude();  // what was gathered so far
    throw;
  }
  defers_exit_ = false;
  if (exit_status_) request_exit(*exit_status_);
  open({.values = last_values_}, last_time_);
  if (last_time_ != 0) task_ = last_task_;
  return conclude();
}

void Player::begin() {
  if (std::exchange(has_begun_, true)) return;
  fire(hook::Setup::kind);
  fire(hook::Begin::kind);
  if (!options_.quiet) printer_.banner(program_.probe_count);
}

// The recorded run went on for a moment after its exit(), and the file has what fired in that
// moment.
void Player::request_exit(int status) {
  if (!defers_exit_) return Runner::request_exit(status);
  if (exit_status_.value_or(0) == 0) exit_status_ = status;
}

void Player::advance(uint64_t time) {
  time = std::max(time, from_);
  for (uint64_t due = 0; (due = next_tick()) <= time - from_ && !should_end();) {
    values_.clear();
    now_ = from_ + due;
    run_next_ticks(due);
  }
  if (!should_end()) now_ = time;
}

void Player::open(const recording::Record& record, uint64_t time) {
  values_.clear();
  values_time_ = time;
  // Built in place, since copying a struct that was just written stalls the processor.
  recording::each_value(record, contents_.fields.size(), [&](uint32_t field, auto bytes) {
    StoredValue& value = values_.emplace_back();
    value.field = field;
    value.bytes = bytes;
  });
}

bool Player::play(const recording::Firing& firing) {
  // The tid may have gone to another process.
  if (firing.task.tid < processes_.size()) processes_[firing.task.tid] = firing.task.pid;
  for (const recording::Record& record : firing.records) {
    const recording::Event& event = contents_.events[record.event];
    if (record.event == end_event_) {
      last_values_ = record.values;
      last_task_ = firing.task;
      last_time_ = firing.time;
    } else if (record.event == begin_event_) {
      task_ = firing.task;
      open(record, firing.time);
    }
    begin();
    advance(firing.time);
    if (should_end()) return false;
    if (listeners_[record.event].empty()) continue;
    task_ = firing.task;
    open(record, firing.time);
    if (reads_.picked_pid != 0 && !concerns_picked_process(event)) continue;
    for (const auto& [handler, hook] : listeners_[record.event]) evaluator_.run(*handler, hook);
  }
  constexpr uint64_t firings_between_pauses = 4096;
  if (++played_ % firings_between_pauses == 0) {
    events_.wait(0);  // for the observers
    while (const int number = signals::take()) fire_signal(number);
    printer_.sink().idle();
  }
  return true;
}

// In a live run, stdlib/ fires only the events that are about the target, wherever they happen. The
// checker has already limited the probes.
bool Player::concerns_picked_process(const recording::Event& event) const {
  if (!event.is_declared || event.name.starts_with("cpu:")) return true;
  for (const StoredValue& value : values_) {
    const recording::Field& field = contents_.fields[value.field];
    if (field.name == "args.pid" && field.type.is_scalar()) {
      return decoded(value).bits() == reads_.picked_pid;
    }
  }
  return task_.pid == reads_.picked_pid;
}

uint64_t Player::clock(int clock_id) {
  return (clock_id == CLOCK_BOOTTIME ? origin_ : file_.origin(clock_id)) + now_;
}

Value Player::decoded(const StoredValue& value) const {
  try {
    ByteReader in(value.bytes);
    return recording::take_value(in, contents_.fields[value.field].type, origin_ + values_time_);
  } catch (const Error&) {
    throw Error(fmt::format("cannot replay {}: it is damaged", file_.path()));
  }
}

// A read that ran several times in a firing, as in a loop, has a value for each time. If the script
// asks more often than that, the last value still holds.
Value Player::call_service(uint32_t index, const Value& /*inputs*/) {
  const StoredReads::Question& question = reads_.questions[index];
  StoredValue* answer = nullptr;
  for (StoredValue& value : values_) {
    if (std::ranges::count(question.fields, value.field) == 0) continue;
    answer = &value;
    if (!std::exchange(value.was_read, true)) break;
  }
  if (question.is_filter) return uint64_t{answer != nullptr ? 1U : 0U};
  if (answer != nullptr) {
    if (question.fields.size() == 1) return decoded(*answer);
    return convert(contents_.fields[answer->field].type, question.type, decoded(*answer));
  }
  if (question.name == "nsecs") return clock(CLOCK_BOOTTIME);
  if (question.name == "elapsed") return elapsed();
  ++unanswered_[index];
  return zero_value(question.type);
}

std::vector<LossRecord> Player::losses() {
  std::vector<LossRecord> records = Runner::losses();
  const size_t own = records.size();
  for (const LossRecord& loss : contents_.losses) {
    const auto is_found_again = [&](const LossRecord& other) {
      return other.cause == loss.cause && other.message == loss.message;
    };
    if (std::ranges::any_of(std::span(records).first(own), is_found_again)) continue;
    records.push_back(
        {escaped(loss.cause), loss.line, loss.count, escaped(loss.message) + " (while recording)"});
  }
  for (const auto& [index, count] : unanswered_) {
    const StoredReads::Question& question = reads_.questions[index];
    records.push_back(loss_record(
        "not_recorded", question.span, count,
        fmt::format("`{}` was empty in {} firing{} in which the recorded script did not read it",
                    escaped(question.name), count, count == 1 ? "" : "s")));
  }
  if (const uint64_t count = file_.unnamed_addresses(); count != 0) {
    records.push_back(loss_record(
        "name_lost", {}, count,
        fmt::format("the recording has no names for {} address{}", count, count == 1 ? "" : "es")));
  }
  if (file_.is_cut()) {
    records.push_back(
        loss_record("recording_cut", {}, 1,
                    fmt::format("{} is cut short, so the replay ends after {:.3f} seconds",
                                file_.path(), static_cast<double>(file_.until() - from_) / 1e9)));
  }
  return records;
}

}  // namespace corescope
