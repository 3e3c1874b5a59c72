// Defines the 128-bit hash ("digest") that stands in for a map key with stacks or long strings.
//
// A stack or a traced string has room for 1 KB or more, most of which is usually zeros. The kernel
// would hash and compare all of that at each update of `@[kstack]`. So the map is keyed by a digest
// of only the words in use, and keeps the real key beside the value. BPF code and user space must
// compute the same digest, so both use the definitions here.
#pragma once

#include <array>

#include "frontend/types/type.h"

namespace corescope {

// A stretch of a key's 8-byte words that goes into the digest. For a stack or a string, only the
// words up to the first zero word count.
struct DigestRun {
  uint32_t offset;
  uint32_t words;
  bool ends_at_zero;
};
std::vector<DigestRun> digest_runs(const Type& key);

constexpr uint32_t digest_bytes = 16;

// Mixes one more word into a digest. Both of its halves start as a random number of the run's, so
// that a traced program cannot choose two strings that have one digest. In user space `Word` is
// uint64_t. In the code generator it is a Reg, whose operators emit the same arithmetic as BPF.
template <typename Word>
std::array<Word, 2> digest_with(const std::array<Word, 2>& digest, Word word) {
  const Word first = ((digest[0] ^ word) + 1) * 0x9e3779b97f4a7c15;
  const Word second = (digest[1] + word + 1) * 0xd6e8feb86659fd93;
  return {first ^ (first >> 32), second ^ (second >> 29)};
}

}  // namespace corescope
