// The course of a live run: attach, start, follow the events, stop. tracer_maps.cpp reads the maps,
// tracer_ring.cpp the outputs, and tracer_losses.cpp the losses that the kernel counts.
#include "runtime/run/tracer.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <random>

#include "runtime/run/signals.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

bool waits_for_events(const Program& program) {
  const auto recurs = [](const Entry& entry) { return !entry.is_library && entry.kind().recurs; };
  return program.target.is_child || std::ranges::any_of(program.kernel_entries, recurs) ||
         std::ranges::any_of(program.user_entries, recurs);
}

// At the end of a run we must be sure that no probe is still running. If all probes are timers,
// disabling them ensures that, and is much quicker than waiting for running programs.
bool has_only_timers(const Program& program) {
  return std::ranges::all_of(program.kernel_entries, [](const Entry& entry) {
    return entry.is_library || entry.is<hook::Sample>() || !entry.kind().recurs;
  });
}

}  // namespace

Tracer::Tracer(const Program& program, const RunOptions& options, const LoadedObject* object,
               SharedMemory& memory, Printer& printer, Kernel& kernel, TargetProcess& target)
    : Runner(program, options, memory, printer, kernel),
      object_(object),
      target_(target),
      attachments_(program, [this](const std::string& message) { warn(message); }),
      skips_before_(program.kernel_entries.size()),
      skips_(program.kernel_entries.size()) {
  std::random_device entropy;
  memory.control(&Control::digest_seed) = std::uniform_int_distribution<uint64_t>()(entropy);
  open_maps();
  if (object_ == nullptr) return;
  if (program.ring_bytes != 0) {
    ring_.emplace(object_->map("ring"), program.ring_bytes);
    events_.watch(object_->map("ring"));
  }
  barrier_.emplace();
}

int Tracer::run() {
  watch_for_end();
  attach();
  if (!options_.quiet) printer_.start(program_.probe_count);
  if (options_.dry_run) {
    if (!options_.quiet) printer_.banner(program_.probe_count);
    printer_.sink().flush();
    return 0;
  }
  start();
  try {
    if (options_.stays || waits_for_events(program_)) follow();
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception&) {
    stop();
    conclude();  // what was gathered so far
    throw;
  }
  stop();
  const int status = conclude();
  constexpr size_t slow_to_detach = 30;
  if (!options_.quiet && attachments_.link_count() > slow_to_detach) {
    fmt::print(stderr, "Detaching {} probes, one at a time...\n", attachments_.link_count());
  }
  return status;
}

void Tracer::watch_for_end() {
  const int signal_descriptor = signals::catch_all(program_);
  events_.watch(signal_descriptor);
  events_.watch_hang_up(printer_.sink().descriptor(), [this] { ask_to_end(); });
  Watchdog& watchdog = watchdog_.emplace(target_, signal_descriptor);
  events_.watch(watchdog.descriptor(), [this, &watchdog] {
    if (!watchdog.saw_target_end()) return;
    ask_to_end();
    // Ctrl-C reaches the child too, so then its failure is no news.
    const std::string failure = target_.reap();
    if (!failure.empty() && signals::end_requested_at() == 0) {
      fmt::print(stderr, "corescope: {}\n", failure);
    }
  });
}

void Tracer::attach() {
  memory_.control(&Control::start_time) = now();
  if (object_ != nullptr) {
    attachments_.open_counters([this](const std::string& name) { return object_->map(name); });
  }
  fire(hook::Setup::kind);
  for (size_t i = 0; i < program_.kernel_entries.size(); ++i) {
    attachments_.attach(object_->entry(i), program_.kernel_entries[i]);
  }
  attachments_.finish();
  events_.watch(attachments_.first_thread(), [this] { attachments_.outlive_first_thread(); });
  events_.watch(attachments_.cpu_changes(), [this] { attachments_.follow_cpus(); });
  drain_during([this] { run_iterators(true); });
}

void Tracer::start() {
  // The banner tells the user that tracing is on. So if the script has kernel probes, the banner is
  // printed only after the gate has opened.
  const bool banner_waits = std::ranges::any_of(
      program_.kernel_entries, [](const Entry& entry) { return entry.kind().recurs; });
  if (!options_.quiet && !banner_waits) printer_.banner(program_.probe_count);
  memory_.control(&Control::start_time) = now();
  fire(hook::Begin::kind);

  const bool opens = memory_.control(&Control::exit_request) == 0;
  if (opens) {
    for (size_t i = 0; i < skips_.size(); ++i) skips_before_[i] = skipped(i);
    probes_may_run_ = object_ != nullptr;
    memory_.control(&Control::gate_open) = 1;
    // The watchdog starts after the iterators, so that even the shortest run sees every task. Both
    // happen on a thread that a stalled reader cannot hold up.
    const uint64_t start = memory_.control(&Control::start_time);
    drain_during([&] {
      run_iterators(false);
      watchdog_->start(options_.duration != 0 ? start + options_.duration : UINT64_MAX, [this] {
        if (object_ != nullptr) close_gate();
      });
    });
  }
  if (!options_.quiet && banner_waits) printer_.banner(program_.probe_count);
  printer_.sink().idle();
  if (opens) target_.release();
}

void Tracer::run_iterators(bool of_library) {
  for (size_t i = 0; i < program_.kernel_entries.size(); ++i) {
    const Entry& entry = program_.kernel_entries[i];
    if (entry.is<hook::Iterator>() && entry.is_library == of_library) {
      run_iterator(object_->entry(i));
    }
  }
}

void Tracer::follow() {
  malloc_trim(0);
  every(second, [this] {
    attachments_.follow_cpus();
    report_losses_so_far();
  });
  const uint64_t start = memory_.control(&Control::start_time);
  while (!should_end()) {
    wait_for_outputs(start + next_tick());
    drain();
    while (const int number = signals::take()) fire_signal(number);
    run_next_ticks(elapsed());
    printer_.sink().idle();
  }
}

void Tracer::request_exit(int status) {
  Runner::request_exit(status);
  close_gate();
}

// The clock stops when the watchdog closes the gate. A handler that is waiting in a loop for some
// time to pass would then never end, and neither would the run.
bool Tracer::interrupted() {
  constexpr uint64_t most_reads = 1'000'000;
  const bool waits_in_vain = probes_may_run_ && stopped_clock_reads_ > most_reads;
  if (waits_in_vain) stopped_clock_reads_ = 0;
  return waits_in_vain || Runner::interrupted();
}

// Any thread may call this.
void Tracer::close_gate() {
  memory_.control(&Control::gate_open) = 0;
  uint64_t none = 0;
  memory_.control(&Control::stop_time).compare_exchange_strong(none, now());
}

void Tracer::stop() {
  close_gate();
  if (!probes_may_run_) return;
  count_skips();
  attachments_.stop();
  if (!has_only_timers(program_)) barrier_->wait();
  probes_may_run_ = false;
  drain();
  if (ring_) ring_->flush([this](std::string_view outputs) { return run_outputs(outputs); });
}

uint64_t Tracer::instant() const {
  const uint64_t stopped = memory_.control(&Control::stop_time);
  return held_instant_ != 0 ? held_instant_ : stopped;
}

uint64_t Tracer::clock(int clock_id) {
  if (instant() == 0) return now(clock_id);
  if (held_instant_ == 0) ++stopped_clock_reads_;
  if (clock_id == CLOCK_BOOTTIME) return instant();
  return instant() + clock_offsets_.try_emplace(clock_id, now(clock_id) - now()).first->second;
}

uint64_t Tracer::elapsed() { return clock(CLOCK_BOOTTIME) - memory_.control(&Control::start_time); }

void Tracer::warn(std::string_view message) {
  if (options_.warnings) fmt::print(stderr, "corescope: warning: {}\n", message);
}

}  // namespace corescope
