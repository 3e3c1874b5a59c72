#include "system/binaries/btf_index.h"

#include <bpf/btf.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

namespace corescope {
namespace {

// The shared pointer's deleter. It also holds the index, which so lives as long as the types.
struct BtfOwner {
  std::shared_ptr<btf> base;
  std::map<std::pair<std::string, uint32_t>, uint32_t> scanned;  // ids, by name and kind
  std::vector<uint32_t> index;  // an open hash table of ids, by name

  void operator()(btf* types) {
    btf__free(types);
    *this = {};
  }
};

// Building the index costs about as much as this many scans.
constexpr uint32_t scans_before_index = 24;

std::string_view btf_name(const btf* types, uint32_t offset) {
  const char* name = btf__name_by_offset(types, offset);
  return name != nullptr ? name : "";
}

std::vector<uint32_t> index_names(const btf* types) {
  std::vector<uint32_t> index(size_t{2} * btf__type_cnt(types));
  for (uint32_t id = 1; id < btf__type_cnt(types); id++) {
    const std::string_view name = btf_name(types, btf__type_by_id(types, id)->name_off);
    if (name.empty()) continue;
    size_t slot = std::hash<std::string_view>()(name) % index.size();
    while (index[slot] != 0) slot = (slot + 1) % index.size();
    index[slot] = id;
  }
  return index;
}

}  // namespace

std::shared_ptr<btf> share_btf(btf* types, std::shared_ptr<btf> base) {
  if (types == nullptr) return nullptr;
  return {types, BtfOwner{.base = std::move(base)}};
}

uint32_t find_btf_id(const std::shared_ptr<btf>& types, const std::string& name, uint32_t kind) {
  if (!types) return 0;
  BtfOwner* owner = std::get_deleter<BtfOwner>(types);
  const auto scan = [&] {
    return std::max(0, btf__find_by_name_kind(types.get(), name.c_str(), kind));
  };
  if (owner == nullptr) return scan();
  if (const auto known = owner->scanned.find({name, kind}); known != owner->scanned.end()) {
    return known->second;
  }
  if (owner->scanned.size() < scans_before_index) return owner->scanned[{name, kind}] = scan();
  std::vector<uint32_t>& index = owner->index;
  if (index.empty()) index = index_names(types.get());
  for (size_t slot = std::hash<std::string_view>()(name) % index.size(); index[slot] != 0;
       slot = (slot + 1) % index.size()) {
    const btf_type* type = btf__type_by_id(types.get(), index[slot]);
    if (btf_kind(type) == kind && btf_name(types.get(), type->name_off) == name) return index[slot];
  }
  return 0;
}

}  // namespace corescope
