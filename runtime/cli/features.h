// The optional features. features.cpp has one row for each, and no other file outside a feature's
// own folder names it.
#pragma once

#include <string_view>

#include "runtime/cli/command_line.h"
#include "runtime/cli/second_run.h"

namespace corescope {

// A syntax that scripts can be written in.
struct Dialect {
  std::vector<std::string_view> names;       // for --lang
  std::vector<std::string_view> extensions;  // of the files that imply it
  // Null for corescope's own syntax. Another dialect declares no flags, so the whole command line
  // has been read when this is called, and it may take the script's arguments out of `line`.
  Ast (*parse)(const Source& source, CommandLine& line, Diagnostics& diagnostics) = nullptr;
};

// The dialect that --lang names, or else the one that the script's file name implies.
const Dialect& dialect_of(const CommandLine& line);

// The flags that choose a format, a source of events, an observer or a dialect.
std::vector<Flag> feature_flags();

// The interpreter whose frames user stacks show.
std::unique_ptr<InterpreterFrames> interpreter_in_stacks(bpf_object* object);

// Throws UsageError if the command line asks for features that cannot work together.
void refuse_conflicting_features(const CommandLine& line);

// Sets up the features that several flags describe, once all flags have been read.
void combine_features(CommandLine& line, const RunScript& run_script);

// Sets up --stats, or else the note that suggests it, once the source of events is open.
void watch_probes(CommandLine& line);

// Throws Error if what was given as a script is the input of some feature.
void refuse_feature_input(const std::string& name, std::string_view text);

}  // namespace corescope
