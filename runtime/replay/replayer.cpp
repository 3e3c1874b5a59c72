#include "runtime/replay/replayer.h"

#include <fmt/core.h>

#include <utility>

#include "frontend/lower/lower.h"
#include "runtime/run/losses.h"
#include "runtime/run/signals.h"

namespace corescope {
namespace {

bool asks_about_tasks(const Program& program) {
  bool asks = false;
  for (const Handler& handler : program.handlers) {
    for_each_node(handler.body, [&](const Node& node) {
      asks |=
          node.calls(Builtin::comm) || node.calls(Builtin::pid) || node.calls(Builtin::process_of);
    });
  }
  return asks;
}

}  // namespace

Replayer::Replayer(const Program& program, const RunOptions& options, SharedMemory& memory,
                   Printer& printer, Recording& recording)
    : Runner(program, options, memory, printer, recording), recording_(recording) {
  if (asks_about_tasks(program)) tasks_.follow(recording);
  for (const Entry& entry : program.user_entries) {
    if (!entry.is<hook::Tracepoint>()) continue;
    for (const Case& one : entry.cases) {
      for (const uint32_t hook : one.hooks) {
        const size_t id = static_cast<uint16_t>(program.hooks[hook].as<hook::Tracepoint>()->id);
        listeners_.resize(std::max(listeners_.size(), id + 1));
        for (const uint32_t handler : one.handlers) {
          listeners_[id].push_back({&program.handlers[handler], hook});
        }
      }
    }
  }
}

int Replayer::run() {
  signals::catch_all(program_);
  EventIds wanted = tasks_.telling_events();
  for (size_t id = 0; id < listeners_.size(); ++id) {
    if (!listeners_[id].empty()) wanted[id] = true;
  }
  try {
    recording_.read(wanted, [this](const Batch& batch) { return replay(batch); });
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception&) {
    if (has_begun_) conclude();  // what was gathered so far
    throw;
  }
  return conclude();
}

void Replayer::begin(uint64_t time) {
  has_begun_ = true;
  start_ = now_ = time;
  if (!options_.quiet) printer_.start(program_.probe_count);
  if (const std::string clock = recording_.clock();
      clock == "counter" || clock == "uptime" || clock == "x86-tsc" || clock == "ppc-tb") {
    warn({}, fmt::format("the recording's clock, {}, does not count nanoseconds", clock));
  }
  fire(hook::Setup::kind);
  fire(hook::Begin::kind);
  if (!options_.quiet) printer_.banner(program_.probe_count);
  tick_due_ = next_tick();
}

bool Replayer::replay(const Batch& batch) {
  if (!has_begun_) begin(batch.first_time);
  lost_ = batch.lost;
  silent_gaps_ = batch.silent_gaps;
  for (size_t at = 0; at < batch.used;) {
    const auto& event = *reinterpret_cast<const RecordedEvent*>(&batch.events[at]);
    at += event.stride();
    advance(event.time);
    if (should_end()) return false;
    record_ = event.record();
    cpu_ = event.cpu;
    // Every record starts with common_type, common_flags, common_preempt_count and common_pid.
    const auto id = field_at<uint16_t>(record_, 0);
    tid_ = field_at<uint32_t>(record_, 4);
    tasks_.learn(id, tid_, record_, false);
    if (id < listeners_.size()) {
      for (const auto& [handler, hook] : listeners_[id]) evaluator_.run(*handler, hook);
    }
    tasks_.learn(id, tid_, record_, true);
  }
  advance(batch.last_time);
  events_.wait(0);  // for the observers
  while (const int number = signals::take()) fire_signal(number);
  printer_.sink().idle();
  if (should_end()) return false;
  if (!batch.has_ended) return true;
  warn_of_silent_probes(batch.seen);
  warn_of_unknown_threads();
  return true;
}

void Replayer::advance(uint64_t time) {
  for (; tick_due_ <= time - start_ && !should_end(); tick_due_ = next_tick()) {
    now_ = start_ + tick_due_;
    run_next_ticks(tick_due_);
  }
  if (!should_end()) now_ = time;
}

void Replayer::warn_of_silent_probes(const EventIds& seen) {
  for (size_t id = 0; id < listeners_.size(); ++id) {
    if (listeners_[id].empty() || seen[id]) continue;
    const auto& [handler, hook] = listeners_[id].front();
    warn(handler->span, fmt::format("`{}` never fired: the recording has no such event",
                                    program_.hooks[hook].name));
  }
}

// A process that the recording has seen start, or that perf has described, has only known threads.
void Replayer::warn_of_unknown_threads() {
  if (program_.target.tid != 0) return;
  for (const uint32_t pid : program_.target.pids) {
    if (tasks_.process(pid)) continue;
    warn({}, fmt::format("the start of process {} is not in the recording, so the threads that it "
                         "already had are left out, except for its first",
                         pid));
  }
}

void Replayer::warn(Span span, const std::string& message) {
  if (!options_.warnings) return;
  printer_.sink().flush();
  fputs(render({Severity::warning, span, message, ""}).c_str(), stderr);
}

uint32_t Replayer::pid() {
  const std::optional<uint32_t> process = tasks_.process(tid_);
  if (!process && !std::exchange(has_guessed_pid_, true)) {
    warn({}, "`pid` is the thread's own id for threads whose start is not in the recording");
  }
  return process.value_or(tid_);
}

Value Replayer::call_service(uint32_t index, const Value& /*inputs*/) {
  throw Error(program_.services[index].body.span, "a recording cannot answer this");
}

std::vector<LossRecord> Replayer::losses() {
  std::vector<LossRecord> records = Runner::losses();
  const uint64_t counted = recording_.events_lost();
  const uint64_t lost = std::max(lost_ + silent_gaps_, counted);
  if (lost == 0) return records;
  records.push_back(loss_record(
      "recorder_lost", {}, lost,
      fmt::format("the recorder lost {}{} event{}; record fewer kinds, or with larger buffers",
                  silent_gaps_ != 0 && lost != counted ? "at least " : "", lost,
                  lost == 1 ? "" : "s")));
  return records;
}

}  // namespace corescope
