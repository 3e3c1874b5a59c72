// The command line. It is read in two steps, because the flags that follow a script may be the
// script's own, and those are known only once the script has been parsed. Everything here throws
// UsageError.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "frontend/driver/front_end.h"
#include "frontend/driver/script_options.h"
#include "frontend/program/compiler.h"
#include "runtime/run/event_source.h"
#include "runtime/run/observer.h"

namespace corescope {

enum class Action { run, check, emit, list, help, version, info, tools, reference };

// Makes a format's printer. Throws Error if the program has nothing that the format can show.
using OutputFormat = Output (*)(const Program& program, Sink& sink, Renderer& renderer);
Output plain_text(const Program& program, Sink& sink, Renderer& renderer);

struct CommandLine {
  Action action = Action::run;
  std::optional<std::string> program;   // -e
  std::optional<std::string> file;      // also the pattern of -l and the topic of --help
  std::optional<std::string> language;  // --lang
  Invocation invocation;
  std::map<std::string, std::string> globals;  // -G

  std::optional<std::string> command;  // -c
  bool target_is_x = false;
  Emit emit = Emit::object;
  Buffering buffering = Buffering::automatic;
  std::string output;  // -o
  RunOptions run;

  // What the run is handed. Without a `source`, the events are the running kernel's. Observers are
  // kept under the name of their flag, so that a repeated flag replaces the earlier one.
  std::function<std::unique_ptr<EventSource>(CommandLine& line)> source;
  std::string source_path;  // of the file that it reads
  // Such a source may answer --info and -l itself. `source` fills these in.
  std::function<std::string()> describe_source;
  std::function<std::optional<std::string>(const std::string& pattern)> list_source;
  std::shared_ptr<Interposer> interposer;             // for one that no source owns
  std::map<std::string, std::string> feature_values;  // of flags that work only together
  OutputFormat format = plain_text;
  std::optional<std::string> base;  // --base
  std::map<std::string, std::function<std::unique_ptr<Observer>()>> observers;

  // Changes the script before it is checked.
  void (*rewrite)(Ast& ast, bool has_source) = nullptr;

  std::vector<std::string> rest;  // the words after the script, for the second step
};

// One row of the table that feeds both the parser and --help.
struct Flag {
  char letter;             // 0 if it has only a long form
  std::string name;        // the long form, without its dashes
  std::string_view value;  // what --help calls its value; "" if it takes none
  std::string help;        // "" keeps the flag out of --help
  std::function<void(CommandLine& line, const std::string& value)> apply;
};

// The words that a flag accepts, each with its meaning.
template <typename Meaning>
using Choices = std::vector<std::pair<std::string_view, Meaning>>;

template <typename Meaning>
std::string names_of(const Choices<Meaning>& choices) {
  std::string list;
  for (const auto& choice : choices) list.append(list.empty() ? "" : ", ").append(choice.first);
  return list;
}

template <typename Meaning>
Meaning choose(const std::string& word, const std::string& flag, const Choices<Meaning>& choices) {
  for (const auto& [name, meaning] : choices) {
    if (name == word) return meaning;
  }
  throw UsageError(flag + " takes one of " + names_of(choices) + ", not `" + word + "`");
}

// The first step, which reads up to the script: FILE, or -e and its program.
CommandLine read_until_script(std::vector<std::string> words);
// The second step. Where the script and corescope have the same flag, it is the script's.
void read_after_script(CommandLine& line, const std::vector<ScriptOption>& options);

// Gives "--sample-freq" for the option sample_freq.
std::string flag_of(const ScriptOption& option);
// Lists corescope's own flags, one on each line.
std::string describe_flags();

}  // namespace corescope
