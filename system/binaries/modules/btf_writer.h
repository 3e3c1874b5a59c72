// Turns a graph of types into BTF. A type gets its id when it is first mentioned and is written
// when its turn comes, so cycles and deep nesting need no recursion.
#pragma once

#include <bpf/btf.h>

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"

namespace corescope {

class BtfWriter {
 public:
  using Key = std::pair<const void*, uint64_t>;
  // Adds exactly one type, or none if BTF cannot say it.
  using Write = std::function<void(btf*)>;

  int add(Write write) {
    pending_.push_back(std::move(write));
    return ++last_id_;
  }

  int add(const Key& key, Write write) {
    const auto [place, is_new] = ids_.try_emplace(key);
    if (is_new) place->second = add(std::move(write));
    return place->second;
  }

  int array(int element, uint32_t count) {
    return add([=, this](btf* out) {
      const int index = add({this, 0}, [](btf* to) { btf__add_int(to, "unsigned int", 4, 0); });
      btf__add_array(out, index, element, count);
    });
  }

  std::string finish() {
    if (last_id_ == 0) return "";
    const Owned<btf, btf__free> out(btf__new_empty());
    for (; !pending_.empty(); pending_.pop_front()) {
      const uint32_t count = btf__type_cnt(out.get());
      pending_.front()(out.get());
      if (btf__type_cnt(out.get()) == count) btf__add_const(out.get(), 0);  // void
    }
    uint32_t size = 0;
    const void* bytes = btf__raw_data(out.get(), &size);
    if (bytes == nullptr) throw Error("there are too many C types");
    return {static_cast<const char*>(bytes), size};
  }

 private:
  std::deque<Write> pending_;
  std::map<Key, int> ids_;
  int last_id_ = 0;
};

}  // namespace corescope
