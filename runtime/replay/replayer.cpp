#include "runtime/replay/replayer.h"

#include <fmt/core.h>

#include <utility>

#include "frontend/lower/lower.h"
#include "runtime/replay/foreign_limits.h"
#include "runtime/run/losses.h"
#include "runtime/run/signals.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

constexpr uint64_t longest_gap = uint64_t{7} * 24 * 3600 * second;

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
                   Printer& printer, Recording& recording, PerfNames* names)
    : Runner(program, options, memory, printer, recording), recording_(recording), names_(names) {
  if (!program.services.empty()) stacks_.emplace(recording);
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
  if (stacks_) wanted[stacks_->id()] = true;
  wanted[MappingNews::id] = names_ != nullptr && stacks_;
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
  std::string_view events(batch.events.data(), batch.used);
  if (stacks_) events = held_back_.append(events);
  const size_t held =
      stacks_ && !batch.has_ended ? std::min(events.size(), RecordedStacks::reach) : 0;
  held_back_.erase(0, replay_events(events, events.size() - held));
  if (held == 0) advance(batch.last_time);
  events_.wait(0);  // for the observers
  while (const int number = signals::take()) fire_signal(number);
  printer_.sink().idle();
  if (should_end()) return false;
  if (!batch.has_ended) return true;
  warn_of_silent_probes(batch.seen);
  warn_of_unknown_threads();
  if (has_given_name_ && recording_.clock() != "perf" &&
      (tasks_.telling_events() & batch.seen).none()) {
    warn({},
         "`comm` is the last name that each thread had, since the recording has no `sched` or "
         "`task` events that tell of earlier ones");
  }
  return true;
}

// Replays the events that start before `end`, and gives the size of those.
size_t Replayer::replay_events(std::string_view events, size_t end) {
  size_t at = 0;
  while (at < end) {
    const auto& event = *reinterpret_cast<const RecordedEvent*>(&events[at]);
    at += event.stride();
    advance(event.time);
    if (should_end()) break;
    // Every record starts with common_type, common_flags, common_preempt_count and common_pid.
    const auto id = field_at<uint16_t>(event.record(), 0);
    if (id == MappingNews::id && names_ != nullptr) names_->learn(event.record());
    if (id == MappingNews::id || id == StackNews::id) continue;
    record_ = event.record();
    following_ = events.substr(at);
    cpu_ = event.cpu;
    tid_ = field_at<uint32_t>(record_, 4);
    tasks_.learn(id, tid_, record_, false);
    if (id < listeners_.size()) {
      for (const auto& [handler, hook] : listeners_[id]) evaluator_.run(*handler, hook);
    }
    tasks_.learn(id, tid_, record_, true);
  }
  following_ = {};
  return at;
}

void Replayer::advance(uint64_t time) {
  // An interval would tick its way through a gap of any length.
  if (time > now_ && time - now_ > longest_gap) {
    throw Error("the recording is damaged: a timestamp lies more than a week after the one before");
  }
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

std::string Replayer::comm() {
  has_given_name_ = true;
  return tasks_.name(tid_, cpu_);
}

Value Replayer::call_service(uint32_t index, const Value& /*inputs*/) {
  if (index == ForeignLimits::program_question) return names_->program_of(pid());
  const Node& stack = program_.services[index].body;  // nothing else passes ForeignLimits
  std::optional<std::string> frames =
      stacks_->frames(following_, cpu_, !stack.calls(Builtin::kernel_frames));
  if (!frames) lose(stack.site, Loss::stack_lost);
  if (!frames) frames.emplace();
  frames->resize(stack.type.size);
  return std::move(*frames);
}

std::vector<LossRecord> Replayer::losses() {
  std::vector<LossRecord> records = Runner::losses();
  if (const uint64_t count = names_ != nullptr ? names_->unnamed_addresses() : 0; count != 0) {
    records.push_back(loss_record(
        "name_lost", {}, count,
        fmt::format(
            "found no names for {} address{}; a file of perf needs the very kernel and files "
            "that were recorded",
            count, count == 1 ? "" : "es")));
  }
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
