// Random well-typed programs that mean the same in a kernel probe and in user space.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace corescope::test {

// Programs share no names, so a script can hold many.
struct RandomProgram {
  std::string definitions;  // and a `begin` that fills some of its maps
  std::string blocks;       // with the heads that turns.h names
};

RandomProgram generate_program(uint64_t seed);

// A script for `run_in_turns` that holds all the programs. `seed` chooses its settings.
std::string assemble_script(const std::vector<RandomProgram>& programs, uint64_t seed);

}  // namespace corescope::test
