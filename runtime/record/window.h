// The flight recorder's memory: the packed chunks of the last seconds.
#pragma once

#include <deque>
#include <string>

#include "runtime/record/address_names.h"
#include "runtime/record/opening_state.h"
#include "runtime/record/private_file.h"

namespace corescope {

class Window {
 public:
  Window(const recording::Contents& contents, AddressNames& names, uint64_t length, uint64_t room)
      : names_(names), opening_(contents), length_(length), room_(room) {}

  // `chunk` is packed, and holds the firings from the end of the last one until `until`. Gives
  // false if firings that are still wanted had to make room for it.
  bool add(std::string chunk, uint64_t until);
  uint64_t bytes() const { return bytes_; }
  // Writes the chunks that come after the description of the run.
  void write(PrivateFile& file);

 private:
  struct Part {
    std::string chunk;
    uint64_t until;
  };

  AddressNames& names_;
  OpeningState opening_;
  uint64_t length_, room_;
  std::deque<Part> parts_;
  uint64_t bytes_ = 0;
  uint64_t start_ = 0;
};

}  // namespace corescope
