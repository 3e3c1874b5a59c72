// What a state means, as far as its name tells. One rule serves every script, so `Sleeping` is pale
// and `Queued` stands out wherever they appear.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace corescope {

enum class StateKind : uint8_t { quiet, working, other };

std::vector<StateKind> kinds_of(const std::vector<std::string>& states);

// A colour for text that can be read on a state's colour.
const char* ink_on(const std::string& colour);

// The colours of one picture, in which states of the same name share one.
class StateColours {
 public:
  const std::string& of(const std::string& state);

 private:
  bool is_taken(const std::string& colour) const;

  std::map<std::string, std::string> given_;
};

}  // namespace corescope
