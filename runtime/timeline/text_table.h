// Numbers texts in the order in which they first come, so that a slice need only hold a number.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace corescope {

class TextTable {
 public:
  uint32_t number_of(const std::string& text) {
    const auto [place, is_new] = numbers_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    return place->second;
  }
  bool contains(const std::string& text) const { return numbers_.contains(text); }
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::unordered_map<std::string, uint32_t> numbers_;
  std::vector<std::string> texts_;
};

}  // namespace corescope
