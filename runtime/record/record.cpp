#include "runtime/record/record.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <csignal>

#include "runtime/record/description.h"
#include "runtime/record/gatherer.h"
#include "runtime/record/mail.h"
#include "runtime/record/window.h"
#include "runtime/recordings/chunks.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

using recording::entries_tag;
using recording::packed_chunk;

constexpr uint64_t names_remembered_for = 60 * second;

// The first snapshots are written at once. Later ones wait for half a window, which still holds
// what they were asked for. In the end they stop.
constexpr uint64_t snapshot_check_period = 20 * millisecond;
constexpr uint64_t prompt_snapshots = 100;
constexpr uint64_t most_snapshots = 1000;
constexpr uint64_t most_snapshot_bytes = uint64_t{1} << 30;

// A replay finds these again by itself, or does not suffer from them.
bool concerns_replay(const LossRecord& loss) {
  constexpr std::string_view causes[] = {"division_by_zero", "file_cut",         "interrupted",
                                         "snapshot_merged",  "snapshot_refused", "window_cut"};
  return std::ranges::count(causes, loss.cause) == 0;
}

class RunRecorder : public Observer {
 public:
  RunRecorder(RecordOptions options, std::shared_ptr<Taps> taps)
      : options_(std::move(options)), taps_(std::move(taps)), file_(options_.path) {}

  void observe(Runner& run) override {
    run_ = &run;
    signal(SIGXFSZ, SIG_IGN);  // so that a file that has grown too large is an error like any other
    // malloc would otherwise give each batch's memory back to the kernel, and fault it in again.
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    names_.emplace(run.printer().renderer().symbols());
    description_ = describe_run(run, taps_->contents);
    recording::put_fact(description_, "corescope", options_.release);
    recording::put_fact(description_, "keep", std::to_string(options_.keep));
    mail_.emplace(run, *taps_,
                  [this](uint32_t message, Mail::Values values) { take(message, values); });
    if (options_.keep == 0) {
      run.every(second, [this] { flush(); });
      return;
    }
    // A flight recorder runs for days, and needs no process that ended before its window. The ten
    // seconds are for stacks that are still in the ring.
    run.printer().renderer().symbols().limit_age_of_processes(options_.keep + 10 * second);
    window_.emplace(taps_->contents, *names_, options_.keep, options_.keep_bytes);
    run.every(std::clamp(options_.keep / 10, snapshot_check_period, second), [this] { flush(); });
    run.every(snapshot_check_period, [this] { take_snapshot_if_due(); });
  }

  void finish() override {
    if (run_->options().dry_run) return;
    names_->retry_unnamed();
    flush();
    if (!window_) return append(packed_chunk(entries_tag, progress(true)));
    last_snapshot_ = 0;
    take_snapshot_if_due();
    file_.append(description_);
    file_.publish();  // so that a full disk leaves a cut file, and does not take the whole window
    append_window(file_);
  }

 private:
  void take(uint32_t index, Mail::Values values) {
    if (has_failed_) return;
    const Taps::Message& message = taps_->messages[index];
    if (std::holds_alternative<Taps::Read>(message)) {
      gatherer().read(index, values[0]);
    } else if (std::holds_alternative<Taps::Start>(message)) {
      gatherer().start(index, values, run_->last_tick());
      if (gatherer().has_batch()) {
        const Gatherer::Batch batch = gatherer().take_batch();
        store(batch.chunk, batch.last_time);
      }
    } else if (std::exchange(wants_snapshot_, true)) {
      run_->count_script_loss(taps_->losses.snapshot_merged, 0);
    }
  }

  // The run's start is known only once it has started. Until then, an older file stays in place.
  Gatherer& gatherer() {
    if (gatherer_) return *gatherer_;
    const uint64_t origin = run_->clock(CLOCK_BOOTTIME) - run_->elapsed();
    gatherer_.emplace(*taps_, *names_, origin);
    recording::put_fact(description_, "origin", std::to_string(origin));
    description_ = recording::file_opening() + packed_chunk(entries_tag, description_);
    if (!window_) {
      append(description_);
      file_.publish();
    }
    return *gatherer_;
  }

  // After a failure the file must stay as it is: cut, and good up to the cut.
  void append(std::string_view bytes) {
    has_failed_ = true;
    file_.append(bytes);
    has_failed_ = false;
  }

  void store(const std::string& firings, uint64_t until) {
    const std::string names = names_->take_new();
    std::string chunk = firings.empty() ? "" : packed_chunk(recording::firings_tag, firings);
    if (window_) {
      if (!window_->add(std::move(chunk), until)) {
        run_->count_script_loss(taps_->losses.window_cut, 0);
      }
      return;
    }
    if (!names.empty()) append(packed_chunk(entries_tag, names));
    append(chunk);
  }

  void flush() {
    const uint64_t time = run_->elapsed();
    store(gatherer().take_all().chunk, time);
    if (window_) return;
    append(packed_chunk(entries_tag, progress(false)));
    names_->forget_before(time - std::min(time, names_remembered_for));
  }

  std::string progress(bool is_last) {
    std::string entries;
    std::vector<LossRecord> losses = run_->losses();
    std::erase_if(losses, std::not_fn(concerns_replay));
    recording::put_losses(entries, losses);
    recording::put_fact(entries, "until", std::to_string(run_->elapsed()));
    if (is_last) recording::put_fact(entries, "finished", "1");
    return entries;
  }

  void append_window(PrivateFile& file) {
    window_->write(file);
    file.append(packed_chunk(entries_tag, progress(true)));
  }

  // A snapshot that cannot be written is no reason to end a run that may have waited for hours.
  void take_snapshot_if_due() {
    const bool must_wait =
        snapshots_ >= prompt_snapshots && run_->elapsed() < last_snapshot_ + options_.keep / 2;
    if (must_wait || !std::exchange(wants_snapshot_, false)) return;
    flush();
    last_snapshot_ = run_->elapsed();
    // FILE itself must still fit at the end, and the snapshots take at most half of the free space.
    const uint64_t total = snapshot_bytes_ + window_->bytes();
    try {
      if (snapshots_ < most_snapshots && total <= most_snapshot_bytes &&
          total + 2 * window_->bytes() <= file_.free_bytes()) {
        PrivateFile file(fmt::format("{}.{}", options_.path, ++snapshots_));
        file.append(description_);
        append_window(file);
        file.publish();
        snapshot_bytes_ += file.size();
        return;
      }
    } catch (const Error& error) {
      run_->printer().message(Severity::warning, {}, error.what());
    }
    run_->count_script_loss(taps_->losses.snapshot_refused, 0);
  }

  RecordOptions options_;
  std::shared_ptr<Taps> taps_;
  PrivateFile file_;
  Runner* run_ = nullptr;
  std::string description_;  // its entries, and once the run has started the file's first bytes
  std::optional<Mail> mail_;
  std::optional<AddressNames> names_;
  std::optional<Gatherer> gatherer_;
  bool has_failed_ = false;

  std::optional<Window> window_;
  bool wants_snapshot_ = false;
  uint64_t snapshots_ = 0, snapshot_bytes_ = 0, last_snapshot_ = 0;
};

}  // namespace

const Extension room_for_recording{[](Program&) {}, 64 << 20};

Recorder make_recorder(const RecordOptions& options) {
  const auto taps = std::make_shared<Taps>(options.keep != 0);
  return {taps, [options, taps] { return std::make_unique<RunRecorder>(options, taps); }};
}

}  // namespace corescope
