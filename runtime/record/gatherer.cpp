#include "runtime/record/gatherer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "frontend/types/layout.h"
#include "runtime/recordings/chunks.h"

namespace corescope {
namespace {

// The bytes of a value of the type Taps::head().
struct Head {
  uint64_t time, cpu, pid, tid;
  char name[16];
};

template <typename Plain>
Plain plain_at(const char* bytes) {
  return ByteReader({bytes, sizeof(Plain)}).read<Plain>();
}

bool is_tick(const recording::Event& event) { return event.name.starts_with("interval:"); }

}  // namespace

Gatherer::Gatherer(const Taps& taps, AddressNames& names, uint64_t origin)
    : taps_(taps), names_(names), origin_(origin), record_of_block_(taps.messages.size()) {
  for (const Taps::Message& message : taps.messages) {
    Fields& fields = fields_.emplace_back();
    const auto* start = std::get_if<Taps::Start>(&message);
    const auto* read = std::get_if<Taps::Read>(&message);
    if (start == nullptr && read == nullptr) continue;
    for (const Taps::Saved& saved : start != nullptr ? start->arguments : read->targets) {
      fields.spellings.emplace_back(saved.index, saved.field.type);
      fields.has_addresses |= AddressNames::has_addresses(saved.field.type);
    }
  }
  has_ticks_ = std::ranges::any_of(taps.contents.events, is_tick);
}

void Gatherer::note_addresses(const Type& type, const char* value) {
  if (AddressNames::has_addresses(type)) names_.note(type, decode(type, value), time_);
}

// Each block of an event sends a start of its own, and they must become one record. This gives the
// record that `draft_` continues. An event's blocks always run in the same order, so one that has
// fired again shows by an earlier block, or by other arguments.
std::optional<size_t> Gatherer::continued(const Taps::Start& start) const {
  for (size_t index = used_; index-- > 0;) {
    if (records_[index].event != draft_.event) continue;
    const OpenRecord& state = states_[index];
    const bool is_next_block =
        state.last_rank < start.rank &&
        records_[index].values().substr(0, state.argument_bytes) == draft_.values();
    return is_next_block ? std::optional(index) : std::nullopt;
  }
  return std::nullopt;
}

void Gatherer::start(uint32_t message, std::span<const char* const> values, uint64_t tick) {
  const auto& start = std::get<Taps::Start>(taps_.messages[message]);
  const auto head = plain_at<Head>(values[0]);
  const bool is_probe = start.event_name.empty();
  draft_.event = is_probe ? taps_.event_of_hook.at(plain_at<uint64_t>(values[1])) : start.event;

  // A kernel probe reads the clock once. The blocks in user space each read it afresh.
  const bool is_same_firing =
      used_ != 0 && head.time == time_ && head.cpu == task_.cpu && head.tid == task_.tid;
  draft_.clear();
  const bool follows_on = start.firer || (!start.is_in_kernel && is_probe && continued(start));
  if (!is_same_firing && !follows_on) {
    close_firing();
    time_ = head.time;
    task_.cpu = head.cpu;
    task_.pid = head.pid;
    task_.tid = head.tid;
    task_.name.assign(head.name, strnlen(head.name, sizeof head.name));
    tick_ = has_ticks_ && is_tick(taps_.contents.events[draft_.event]) ? tick : 0;
  }
  const Fields& fields = fields_[message];
  draft_.add(fields.spellings, values.data() + 2, origin_ + time_);
  for (size_t i = 0; fields.has_addresses && i < start.arguments.size(); ++i) {
    note_addresses(start.arguments[i].field.type, values[2 + i]);
  }

  const std::optional<size_t> earlier = continued(start);
  const size_t index = earlier.value_or(used_);
  if (!earlier) {
    if (used_++ == records_.size()) {
      records_.emplace_back();
      states_.emplace_back();
    }
    states_[index].argument_bytes = draft_.values().size();
    std::swap(records_[index], draft_);
  }
  states_[index].last_rank = start.rank;
  record_of_block_[message] = index;
  if (!start.filter) return;
  constexpr uint64_t truth = 1;
  const auto* const passed = reinterpret_cast<const char*>(&truth);
  const recording::FieldSpelling filter(start.filter->index, start.filter->field.type);
  records_[index].add({&filter, 1}, &passed, 0);
}

// A loop can read without end. A player reports what is left out here as not recorded.
void Gatherer::read(uint32_t message, const char* value) {
  const auto& read = std::get<Taps::Read>(taps_.messages[message]);
  const Fields& fields = fields_[message];
  for (size_t i = 0; i < read.targets.size(); ++i) {
    const Taps::Saved& saved = read.targets[i];
    const size_t index = record_of_block_[saved.block];
    if (index >= used_ || read_bytes_ > recording::largest_chunk / 4) continue;
    const size_t before = records_[index].values().size();
    records_[index].add({&fields.spellings[i], 1}, &value, origin_ + time_);
    if (fields.has_addresses) note_addresses(saved.field.type, value);
    read_bytes_ += records_[index].values().size() - before;
  }
}

// An interval's block runs only after a wait for the probes, during which newer firings come in. It
// goes before those, since it has not seen what they did to its maps.
void Gatherer::close_firing() {
  if (used_ == 0) return;
  const size_t end = firings_.size();
  recording::put_firing(firings_, task_, std::span(records_).first(std::exchange(used_, 0)));
  read_bytes_ = 0;
  if (tick_ == 0) {
    times_.push_back(time_);
    return starts_.push_back(end);
  }
  size_t place = times_.size();
  while (place > settled_ && times_[place - 1] > tick_) --place;
  settled_ = place + 1;
  const size_t start = place < starts_.size() ? starts_[place] : end;
  std::rotate(&firings_[start], &firings_[end], firings_.data() + firings_.size());
  for (size_t i = place; i < starts_.size(); ++i) starts_[i] += firings_.size() - end;
  times_.insert(times_.begin() + static_cast<ptrdiff_t>(place), time_);
  starts_.insert(starts_.begin() + static_cast<ptrdiff_t>(place), start);
}

Gatherer::Batch Gatherer::take_all() {
  close_firing();
  return take(times_.size());
}

Gatherer::Batch Gatherer::take(size_t count) {
  if (count == 0) return {};
  const size_t size = count < starts_.size() ? starts_[count] : firings_.size();
  Batch batch{recording::firings_chunk(std::span(times_).first(count),
                                       std::string_view(firings_).substr(0, size)),
              times_[count - 1]};
  firings_.erase(0, size);
  times_.erase(times_.begin(), times_.begin() + static_cast<ptrdiff_t>(count));
  starts_.erase(starts_.begin(), starts_.begin() + static_cast<ptrdiff_t>(count));
  for (size_t& start : starts_) start -= size;
  settled_ -= std::min(settled_, count);
  return batch;
}

}  // namespace corescope
