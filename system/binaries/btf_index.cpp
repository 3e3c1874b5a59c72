#include "system/binaries/btf_index.h"

#include <bpf/btf.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

namespace corescope {
namespace {

// The shared pointer's deleter. It also holds the index, which so lives as long as the types.
struct BtfOwner {
  std::shared_ptr<btf> base;
  std::map<std::pair<std::string, uint32_t>, uint32_t> scanned;  // ids, by name and kind
  std::vector<uint32_t> name_offsets;                            // by id
  std::vector<uint32_t> index;  // an open hash table of ids, by name

  void operator()(btf* types) {
    btf__free(types);
    *this = {};
  }
};

// Building the index costs about as much as this many scans.
constexpr uint32_t scans_before_index = 128;

std::string_view btf_name(const btf* types, uint32_t offset) {
  const char* name = btf__name_by_offset(types, offset);
  return name != nullptr ? name : "";
}

// A module's index has only the types that it adds to the kernel's.
std::vector<uint32_t> index_names(const btf* types) {
  const btf* base = btf__base_btf(types);
  const uint32_t first = base != nullptr ? btf__type_cnt(base) : 1;
  std::vector<uint32_t> index(size_t{2} * (btf__type_cnt(types) - first) + 1);
  for (uint32_t id = first; id < btf__type_cnt(types); id++) {
    const std::string_view name = btf_name(types, btf__type_by_id(types, id)->name_off);
    if (name.empty()) continue;
    size_t slot = std::hash<std::string_view>()(name) % index.size();
    while (index[slot] != 0) slot = (slot + 1) % index.size();
    index[slot] = id;
  }
  return index;
}

uint32_t look_up(const btf* types, BtfOwner& owner, const std::string& name, uint32_t kind) {
  std::vector<uint32_t>& index = owner.index;
  if (index.empty()) index = index_names(types);
  for (size_t slot = std::hash<std::string_view>()(name) % index.size(); index[slot] != 0;
       slot = (slot + 1) % index.size()) {
    const btf_type* type = btf__type_by_id(types, index[slot]);
    if (btf_kind(type) == kind && btf_name(types, type->name_off) == name) return index[slot];
  }
  return 0;
}

// libbpf would compare the name of each type in turn. It is quicker to find the name among the
// strings, and then its offset among those of the types. libbpf, which wrote the strings, never
// lets one name be the end of another.
uint32_t scan_by_offset(const btf* types, BtfOwner& owner, const std::string& name, uint32_t kind) {
  std::vector<uint32_t>& offsets = owner.name_offsets;
  offsets.reserve(btf__type_cnt(types));
  for (uint32_t id = offsets.size(), count = btf__type_cnt(types); id < count; id++) {
    offsets.push_back(btf__type_by_id(types, id)->name_off);
  }
  uint32_t size = 0;
  const auto* header = static_cast<const btf_header*>(btf__raw_data(types, &size));
  const char* strings = btf__name_by_offset(types, 0);
  const char* end = strings + header->str_len;
  const auto next_after = [&](const char* from) {
    return static_cast<const char*>(memmem(from, end - from, name.c_str(), name.size() + 1));
  };
  for (const char* at = next_after(strings); at != nullptr; at = next_after(at + 1)) {
    if (at == strings || at[-1] != '\0') continue;  // it is only the end of another name
    const auto offset = static_cast<uint32_t>(at - strings);
    for (auto id = std::ranges::find(offsets, offset); id != offsets.end();
         id = std::find(id + 1, offsets.end(), offset)) {
      if (btf_kind(btf__type_by_id(types, id - offsets.begin())) == kind)
        return id - offsets.begin();
    }
  }
  return 0;
}

}  // namespace

std::shared_ptr<btf> share_btf(btf* types, std::shared_ptr<btf> base) {
  if (types == nullptr) return nullptr;
  return {types, BtfOwner{.base = std::move(base)}};
}

uint32_t find_btf_id(const std::shared_ptr<btf>& types, const std::string& name, uint32_t kind) {
  if (!types) return 0;
  BtfOwner* owner = std::get_deleter<BtfOwner>(types);
  if (owner == nullptr) return std::max(0, btf__find_by_name_kind(types.get(), name.c_str(), kind));
  if (owner->base) {
    const uint32_t in_base = find_btf_id(owner->base, name, kind);
    return in_base != 0 ? in_base : look_up(types.get(), *owner, name, kind);
  }
  if (const auto known = owner->scanned.find({name, kind}); known != owner->scanned.end()) {
    return known->second;
  }
  if (owner->scanned.size() >= scans_before_index) return look_up(types.get(), *owner, name, kind);
  return owner->scanned[{name, kind}] = scan_by_offset(types.get(), *owner, name, kind);
}

}  // namespace corescope
