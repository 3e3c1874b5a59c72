// A hash table with open addressing, for lookups that must take a few nanoseconds.
// std::unordered_map divides by a prime and follows two pointers for each.
//
// An entry is filed under a 64-bit *code*, which need not be well mixed. The codes lie in the table
// itself, so where the code is the whole key, a search looks at no entry. An entry never moves.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace corescope {

template <typename Entry>
class OpenHash {
 public:
  size_t size() const { return size_; }
  void clear() { *this = {}; }

  // The entry with this code for which `is_wanted` holds, or null.
  Entry* find(uint64_t code, const auto& is_wanted) const {
    return slots_[place_of(code, is_wanted)].entry.get();
  }

  // These two are for codes that are whole keys. The second adds an entry if there is none.
  Entry* find(uint64_t code) const {
    return find(code, [](const Entry&) { return true; });
  }
  Entry& operator[](uint64_t code) {
    Entry* found = find(code);
    return found != nullptr ? *found : insert(code, {});
  }

  // Does not look whether an equal entry is there.
  Entry& insert(uint64_t code, Entry entry) {
    if (2 * ++size_ > slots_.size()) {
      for (Slot& old : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (old.entry) file(std::move(old));
      }
    }
    return file({code, std::make_unique<Entry>(std::move(entry))});
  }

  // A search stops at an empty slot, so the entries that follow the new gap are filed anew.
  bool erase(uint64_t code, const auto& is_wanted) {
    size_t place = place_of(code, is_wanted);
    if (!std::exchange(slots_[place].entry, nullptr)) return false;
    --size_;
    while (slots_[place = wrapped(place + 1)].entry) file(std::exchange(slots_[place], {}));
    return true;
  }

  void for_each(const auto& visit) {
    for (const Slot& slot : slots_) {
      if (slot.entry) visit(*slot.entry);
    }
  }

 private:
  struct Slot {
    uint64_t code = 0;
    std::unique_ptr<Entry> entry;
  };

  size_t wrapped(uint64_t place) const { return static_cast<size_t>(place) & (slots_.size() - 1); }

  // The wanted entry's slot, or the empty one at which the search ends. The code's upper half is
  // folded in first, since a product carries no bit downwards.
  size_t place_of(uint64_t code, const auto& is_wanted) const {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    for (size_t place = wrapped((code ^ code >> 32) * golden_ratio >> 32);;
         place = wrapped(place + 1)) {
      const Slot& slot = slots_[place];
      if (!slot.entry || (slot.code == code && is_wanted(*slot.entry))) return place;
    }
  }

  Entry& file(Slot slot) {
    Slot& empty = slots_[place_of(slot.code, [](const Entry&) { return false; })];
    empty = std::move(slot);
    return *empty.entry;
  }

  std::vector<Slot> slots_ =
      std::vector<Slot>(2);  // a power of two, of which half or more are empty
  size_t size_ = 0;
};

}  // namespace corescope
