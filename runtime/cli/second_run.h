// Runs the script once more, with other flags, and gives what it printed. This is how --base gets a
// profile out of a recording.
#pragma once

#include <functional>
#include <string>

#include "runtime/cli/command_line.h"

namespace corescope {

// Runs the script that has been parsed, as this command line says, and gives the exit status.
using RunScript = std::function<int(CommandLine line)>;

// The run takes place in a child process. Each line of its stderr is passed on after `label`, so
// that its warnings are not taken for those of the main run. Throws Error if the run fails.
std::string output_of_second_run(const RunScript& run, CommandLine line, const std::string& label);

}  // namespace corescope
