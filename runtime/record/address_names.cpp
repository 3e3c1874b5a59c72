#include "runtime/record/address_names.h"

#include <algorithm>
#include <utility>

#include "frontend/types/layout.h"
#include "runtime/output/names.h"
#include "runtime/recordings/chunks.h"
#include "runtime/symbols/stack_frames.h"

namespace corescope {
namespace {

using recording::Place;

std::vector<uint64_t> words_in(std::string_view bytes) {
  std::vector<uint64_t> words;
  for (ByteReader in(bytes); in.remaining() >= sizeof(uint64_t);) {
    words.push_back(in.read<uint64_t>());
  }
  return words;
}

}  // namespace

bool AddressNames::has_addresses(const Type& type) {
  return type.is_deferred() ||
         (type.is(Kind::tuple) && std::ranges::any_of(type.elements(), has_addresses));
}

void AddressNames::note(const Type& type, const Value& value, uint64_t time) {
  if (!type.is(Kind::tuple)) return;
  const Value::List& parts = value.parts();
  if (type.is_stack()) {
    note_stack(type, value, time);
  } else if (type.rendering == Rendering::kernel_symbol ||
             type.rendering == Rendering::kernel_module) {
    note_address({}, parts[0].bits(), time);
  } else if (type.rendering == Rendering::user_symbol || type.rendering == Rendering::user_module) {
    note_address(parts[0].signed_bits() < 0 ? ProcessId() : ProcessId::of(value), parts[0].bits(),
                 time);
  } else if (type.rendering == Rendering::user_name || type.rendering == Rendering::cgroup_path) {
    note_local_name(type, value, time);
  } else if (type.rendering == Rendering::event) {
    // A tracepoint's print format may show any of its words as a symbol.
    for (const uint64_t word : words_in(encoded(type.elements()[1], parts[1]))) {
      if (word >> 63 != 0 && !symbols_.kernel(word).name.empty()) note_address({}, word, time);
    }
  } else {
    for (size_t i = 0; i < parts.size(); ++i) note(type.elements()[i], parts[i], time);
  }
}

void AddressNames::note_address(const ProcessId& process, uint64_t address, uint64_t time) {
  const Place place = Place::of(process, address, false);
  if (refresh(place, time)) return;
  store(place,
        {place == Place{.address = address} ? symbols_.kernel(address)
                                            : symbols_.user(process, address)},
        time);
}

void AddressNames::note_local_name(const Type& type, const Value& value, uint64_t time) {
  const auto [found, is_new] = local_names_.try_emplace(local_name_key(type, value));
  Known& known = found->second;
  known.used_at = std::max(known.used_at, time);
  if (!is_new) return;
  recording::put_fact(known.entry, found->first, local_name(type, value));
  new_ += known.entry;
}

void AddressNames::note_stack(const Type& type, const Value& value, uint64_t time) {
  const bool is_user = type.rendering == Rendering::user_stack;
  const ProcessId process = is_user ? ProcessId::of(value) : ProcessId();
  const std::string& bytes = value.parts()[0].bytes();
  const uint64_t owner = process.pid ^ process.started_at << 22 ^ process.vdso_page;
  if (!stacks_in_chunk_.insert(std::hash<std::string>()(bytes) + owner).second) return;

  std::vector<uint64_t> addresses = words_in(bytes);
  addresses.erase(std::ranges::find(addresses, 0), addresses.end());
  std::erase(addresses, incomplete_frame);
  if (!is_user) {
    for (const uint64_t address : addresses) note_address({}, address, time);
    return;
  }
  bool is_known = true;
  for (size_t i = 0; i < addresses.size(); ++i) {
    is_known &= refresh(Place::of(process, addresses[i], i > 0), time);
  }
  if (is_known) return;
  // The frames of one address end with the first that is not inlined. The last word of a deep
  // stack stands for all that remain.
  recording::Frames frames;
  size_t index = 0;
  for (Symbol& frame : symbols_.user_stack(process, addresses)) {
    const bool is_outer = addresses[index] >> outer_frames_tag_shift == outer_frames_tag;
    if (frames.emplace_back(std::move(frame)).is_inlined || is_outer) continue;
    const Place place = Place::of(process, addresses[index], index > 0);
    if (!known_.contains(place)) store(place, frames, time);
    frames.clear();
    ++index;
  }
  if (frames.empty()) return;
  const Place outer = Place::of(process, addresses.back(), true);
  if (!known_.contains(outer)) store(outer, frames, time);
}

bool AddressNames::refresh(const Place& place, uint64_t time) {
  const auto found = known_.find(place);
  if (found != known_.end()) found->second.used_at = std::max(found->second.used_at, time);
  return found != known_.end();
}

void AddressNames::store(const Place& place, const recording::Frames& frames, uint64_t time) {
  Known& known = known_[place] = {.used_at = time, .has_name = !frames.back().name.empty()};
  recording::put_name(known.entry, place, frames);
  new_ += known.entry;
}

std::string AddressNames::take_new() {
  stacks_in_chunk_.clear();
  return std::exchange(new_, {});
}

std::vector<std::string> AddressNames::all() const {
  std::vector<std::string> pieces(1);
  const auto add = [&](const Known& known) {
    if (pieces.back().size() > recording::largest_chunk / 2) pieces.emplace_back();
    pieces.back() += known.entry;
  };
  for (const auto& [place, known] : known_) add(known);
  for (const auto& [key, known] : local_names_) add(known);
  return pieces;
}

void AddressNames::retry_unnamed() {
  for (const auto& [place, known] : known_) {
    if (known.has_name || place.pid == 0 || place.address >> 63 != 0) continue;
    // Only the addresses after a stack's first count as return addresses.
    const std::vector<uint64_t> stack(place.is_return_address ? 2 : 1, place.address);
    const Symbol frame = symbols_.user_stack(place.process(), stack).back();
    if (!frame.name.empty()) store(place, {frame}, known.used_at);
  }
}

void AddressNames::forget_before(uint64_t time) {
  const auto is_old = [&](const auto& known) { return known.second.used_at < time; };
  std::erase_if(known_, is_old);
  std::erase_if(local_names_, is_old);
}

}  // namespace corescope
