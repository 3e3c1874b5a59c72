// Owns a set of BTF types, and finds them by name.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

struct btf;

namespace corescope {

// Takes ownership of `types`, which may be null. `base` is what a module's types build on.
std::shared_ptr<btf> share_btf(btf* types, std::shared_ptr<btf> base = nullptr);

// The first type of this name and BTF_KIND_*, or 0 if there is none. The first few lookups in a
// result of share_btf scan all its types, and later ones use an index.
uint32_t find_btf_id(const std::shared_ptr<btf>& types, const std::string& name, uint32_t kind);

}  // namespace corescope
