#pragma once

#include <utility>

namespace corescope {

// Sets a variable for as long as this lives, and then restores it, also when an Error passes.
template <typename T>
class Scoped {
 public:
  Scoped(T& place, T value) : place_(place), saved_(std::exchange(place, std::move(value))) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { place_ = std::move(saved_); }

 private:
  T& place_;
  T saved_;
};

}  // namespace corescope
