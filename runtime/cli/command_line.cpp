// One table of flags feeds getopt_long and --help. A script's options join it as further rows.
#include "runtime/cli/command_line.h"

#include <fmt/core.h>
#include <getopt.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <sstream>
#include <utility>

#include "runtime/cli/features.h"
#include "runtime/cli/script_file.h"
#include "runtime/output/text_printer.h"
#include "system/base/clock.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/binaries/debug_files.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

using Line = CommandLine;
using Text = const std::string&;

template <typename Number>
Number positive(Text text, std::string_view flag, std::string_view what, Number most) {
  const Number number = parse_number<Number>(text).value_or(0);
  if (!(number > 0 && number <= most)) {
    throw UsageError(fmt::format("{} takes {}, not `{}`", flag, what, text));
  }
  return number;
}

void set_action(Line& line, Action action) {
  if (line.action == Action::help) return;
  if (line.action != Action::run && line.action != action && action != Action::help) {
    throw UsageError("give only one of -l, --check, --emit, --explain, --info, --tools and -V");
  }
  line.action = action;
}

auto sets(Action action) {
  return [action](Line& line, Text) { set_action(line, action); };
}

auto refuses(const char* message, const char* help) {
  return [=](Line&, Text) { throw UsageError(message, help); };
}

// Commas part the words, and so does white space: pidof prints spaces, and pgrep newlines. An empty
// list, or an empty place between commas, gives an empty word.
std::vector<std::string> words_of_list(Text list) {
  std::vector<std::string> words;
  for (const std::string& part : split(list, ',')) {
    std::istringstream stream(part);
    stream >> words.emplace_back();
    for (std::string word; stream >> word;) words.push_back(word);
  }
  return words;
}

void add_pids(Line& line, Text list, std::string_view flag) {
  // Every probe compares a task's process with each of them in turn.
  constexpr size_t most_pids = 1024;
  Target& target = line.invocation.target;
  for (const std::string& word : words_of_list(list)) {
    const auto pid = positive<uint32_t>(word, flag, "a process id", INT32_MAX);
    if (std::ranges::count(target.pids, pid) == 0) target.pids.push_back(pid);
    if (target.pids.size() > most_pids) {
      throw UsageError(fmt::format("{} takes at most {} processes", flag, most_pids),
                       "use --cgroup, or --follow-forks with their parent");
    }
  }
  target.pid = target.pids.size() == 1 ? target.pids.front() : 0;
  line.target_is_x = flag == "-x";
}

std::vector<Flag> core_flags() {
  return {
      {'e', "", "PROGRAM", "Run this program instead of a file",
       [](Line& line, Text text) {
         if (line.program || line.file) throw UsageError("give only one script: FILE or -e");
         line.program = text;
       }},
      {'l', "", "", "List the probes that match PATTERN or that a script uses", sets(Action::list)},
      {'p', "", "PID[,PID...]", "Trace these processes, and end when all have ended",
       [](Line& line, Text text) { add_pids(line, text, "-p"); }},
      {'x', "", "PID", "The same; in a SystemTap script it only sets target()",
       [](Line& line, Text text) { add_pids(line, text, "-x"); }},
      {'L', "", "TID", "Trace this thread",
       [](Line& line, Text text) {
         line.invocation.target.tid = positive<uint32_t>(text, "-L", "a thread id", INT32_MAX);
       }},
      {0, "cgroup", "NAME", "Trace all that runs in this cgroup or container, and below it",
       [](Line& line, Text text) {
         std::string& cgroup = line.invocation.target.cgroup;
         if (text.empty() || !cgroup.empty()) throw UsageError("--cgroup takes one cgroup");
         cgroup = text;
       }},
      {'c', "", "CMD", "Start CMD once tracing is on, and end when it ends",
       [](Line& line, Text text) {
         if (line.command) throw UsageError("give only one command with -c");
         line.command = text;
       }},
      {0, "follow-forks", "", "Descendants of the target count as the target",
       [](Line& line, Text) { line.invocation.target.follow_forks = true; }},
      {'T', "duration", "SECONDS", "End after this long",
       [](Line& line, Text text) {
         const double seconds = positive(text, "--duration", "a positive number of seconds", 1e9);
         line.run.duration = std::max<uint64_t>(1, std::llround(seconds * second));
       }},
      {'o', "", "FILE", "Write the results to FILE",
       [](Line& line, Text text) { line.output = text; }},
      {'B', "", "MODE", "Buffer the results: none, line or full",
       [](Line& line, Text text) {
         line.buffering = choose<Buffering>(
             text, "-B",
             {{"none", Buffering::none}, {"line", Buffering::line}, {"full", Buffering::full}});
       }},
      {'q', "", "", "Print no banner", [](Line& line, Text) { line.run.quiet = true; }},
      {'v', "", "", "Time each stage, and show the verifier's log; with -l, add the arguments",
       [](Line& line, Text) { line.run.verbose = true; }},
      {'w', "no-warnings", "", "Print no warnings but the last loss report",
       [](Line& line, Text) {
         line.run.warnings = false;
         silence_file_warnings();
       }},
      {0, "strict", "", "Exit with status 3 if anything was lost",
       [](Line& line, Text) { line.run.strict = true; }},
      {'I', "", "DIR", "Look for C headers and imported scripts in DIR",
       [](Line& line, Text text) { line.invocation.include_folders.push_back(text); }},
      {0, "include", "FILE", "Include this C header first",
       [](Line& line, Text text) { line.invocation.include_files.push_back(text); }},
      {0, "debuginfo", "DIR", "Look for debug files in DIR too",
       [](Line&, Text text) { std::ranges::for_each(split(text, ':'), add_debug_folder); }},
      {0, "dwarf-pid", "PID", "Load this process's unwind tables before tracing starts",
       [](Line& line, Text text) {
         line.run.unwound_pids.push_back(
             positive<uint32_t>(text, "--dwarf-pid", "a process id", INT32_MAX));
       }},
      {'g', "unsafe", "", "Allow system, signal and override",
       [](Line& line, Text) { line.invocation.unsafe = true; }},
      {0, "check", "", "Compile and pass the verifier; attach and run nothing",
       sets(Action::check)},
      {0, "dry-run", "", "Also attach, but run nothing",
       [](Line& line, Text) { line.run.dry_run = true; }},
      {0, "emit", "FORM", "Show the compiled script as llvm, asm or object",
       [](Line& line, Text text) {
         set_action(line, Action::emit);
         line.emit = choose<Emit>(
             text, "--emit",
             {{"object", Emit::object}, {"llvm", Emit::llvm}, {"asm", Emit::assembly}});
       }},
      {0, "explain", "", "Show the script's hooks, maps and instructions",
       [](Line& line, Text) {
         set_action(line, Action::emit);
         line.emit = Emit::explanation;
       }},
      {0, "info", "", "Show what this machine can do", sets(Action::info)},
      {0, "tools", "", "List the shipped tools", sets(Action::tools)},
      {0, "reference", "", "Print the reference of probes, functions and settings",
       sets(Action::reference)},
      {'h', "help", "", "Describe corescope, a script, or a function, keyword or probe NAME",
       sets(Action::help)},
      {'V', "version", "", "Show the version", sets(Action::version)},

      // bpftrace's -k asks for reports of failed reads, which are always on.
      {'k', "", "", "", [](Line&, Text) {}},
      {'d', "", "", "",
       refuses("there is no -d",
               "to end after a time, use --duration SECONDS; "
               "to see the code, use --emit llvm, --emit asm or --explain")},
      {0, "no-feature", "FEATURE", "",
       refuses("there is no --no-feature", "use `config = { fast_paths = false }`")},
      {0, "usdt-file-activation", "", "",
       refuses("there is no --usdt-file-activation", "semaphores are always set by file")},
  };
}

std::vector<Flag> own_flags() {
  std::vector<Flag> flags = core_flags();
  const std::vector<Flag> features = feature_flags();
  // In --help, the flags of the features stand with those about output.
  flags.insert(std::ranges::find(flags, 'o', &Flag::letter), features.begin(), features.end());
  return flags;
}

// Reads the words one at a time, with getopt_long. If two rows of the table have the same spelling,
// the first one is used, which is how a script's option hides a flag of corescope's.
class Reader {
 public:
  Reader(std::vector<std::string> words, std::vector<Flag> flags)
      : words_(std::move(words)), flags_(std::move(flags)) {
    words_.insert(words_.begin(), "corescope");
    for (std::string& word : words_) pointers_.push_back(word.data());
    for (size_t i = 0; i < flags_.size(); ++i) {
      const Flag& flag = flags_[i];
      const bool has_value = !flag.value.empty();
      if (flag.letter != 0) letters_.append(1, flag.letter).append(has_value ? ":" : "");
      if (flag.name.empty()) continue;
      names_.push_back({flag.name.c_str(), has_value ? required_argument : no_argument, nullptr,
                        first_name + static_cast<int>(i)});
    }
    names_.push_back({});
    optind = 0;
  }

  // Reads one word. A flag is applied to `line`, and any other word is passed to `take`. The result
  // is false at the end of the words, and after `--`.
  bool next(Line& line, const std::function<void(Text)>& take) {
    const std::string word = words_[std::min<size_t>(std::max(optind, 1), words_.size() - 1)];
    const int code = getopt_long(static_cast<int>(pointers_.size()), pointers_.data(),
                                 letters_.c_str(), names_.data(), nullptr);
    if (code == -1) return false;
    if (code == '?' || code == ':') throw mistake(word, code == ':');
    const std::string value = optarg != nullptr ? optarg : "true";
    if (code == 1) {
      take(value);
    } else if (code >= first_name) {
      flags_[code - first_name].apply(line, value);
    } else {
      std::ranges::find(flags_, code, &Flag::letter)->apply(line, value);
    }
    return true;
  }

  std::vector<std::string> rest() const { return {words_.begin() + optind, words_.end()}; }

 private:
  static constexpr int first_name = 256;

  UsageError mistake(Text word, bool lacks_value) const {
    const std::string flag = word.starts_with("--") ? word.substr(0, word.find('='))
                                                    : std::string{'-', static_cast<char>(optopt)};
    if (lacks_value) return UsageError(flag + " needs a value");
    if (optopt >= first_name) return UsageError(flag + " takes no value");
    if (isdigit(optopt) != 0) return UsageError("unknown flag " + word, "put `--` before it");
    std::vector<std::string> known;
    for (const Flag& one : flags_) known.push_back("--" + one.name);
    return UsageError("unknown flag " + flag, flag.size() > 2 ? suggest(flag, known) : "");
  }

  std::vector<std::string> words_;
  std::vector<Flag> flags_;
  std::vector<char*> pointers_;
  std::string letters_ = "-:";  // keep the order of the words, and print no messages
  std::vector<option> names_;
};

// After `--` come the script's arguments, and its options as --name or --name=value.
void read_script_word(Line& line, Text word, const std::vector<ScriptOption>& options) {
  if (!word.starts_with("--")) {
    line.invocation.arguments.push_back(word);
    return;
  }
  const size_t equals = word.find('=');
  const std::string flag = word.substr(0, equals);
  const auto option = std::ranges::find_if(options, [&](const ScriptOption& one) {
    return !one.is_argument && (flag == flag_of(one) || flag == "--" + one.name);
  });
  if (option == options.end()) {
    if (flag != "--help") throw UsageError("the script has no option " + flag);
    set_action(line, Action::help);
  } else if (equals != std::string::npos) {
    line.invocation.options[option->name] = word.substr(equals + 1);
  } else if (option->type == "bool") {
    line.invocation.options[option->name] = "true";
  } else {
    throw UsageError(fmt::format("{0} needs a value, as {0}=VALUE", flag));
  }
}

void refuse_conflicts(const Line& line) {
  const Target& target = line.invocation.target;
  const bool has_process = !target.pids.empty() || target.tid != 0;
  if (line.command && has_process) throw UsageError("-c cannot go with -p, -x or -L");
  if (!target.pids.empty() && target.tid != 0) throw UsageError("use at most one of -p and -L");
  const bool has_cgroup = !target.cgroup.empty();
  if (has_cgroup && (line.command || has_process)) {
    throw UsageError("--cgroup cannot go with -c, -p, -x or -L");
  }
  if (target.follow_forks && !line.command && !has_process && !has_cgroup) {
    throw UsageError("--follow-forks needs a target", "give -p or -c");
  }
  refuse_conflicting_features(line);
}

}  // namespace

Output plain_text(const Program& /*program*/, Sink& sink, Renderer& renderer) {
  return {std::make_unique<TextPrinter>(sink, renderer)};
}

std::string flag_of(const ScriptOption& option) {
  std::string flag = "--" + option.name;
  std::ranges::replace(flag, '_', '-');
  return flag;
}

CommandLine read_until_script(std::vector<std::string> words) {
  CommandLine line;
  // With -e there is no script file, so a plain word before it is an argument of the script.
  const bool has_program = std::ranges::count(words, "-e") != 0;
  const auto take = [&](Text word) {
    if (has_program && !find_script(word)) {
      line.invocation.arguments.push_back(word);
    } else {
      line.file = word;
    }
  };
  Reader reader(std::move(words), own_flags());
  while (!line.file && !line.program && reader.next(line, take)) {
  }
  line.rest = reader.rest();
  if (!line.file && !line.program && !line.rest.empty()) {  // `-- FILE`
    line.file = std::exchange(line.rest.front(), "--");
  }
  // The remaining words can be read only after the script has been parsed, but parsing needs to
  // know the language. So --lang is looked for ahead of time.
  for (size_t i = 0; i < line.rest.size() && line.rest[i] != "--"; ++i) {
    const std::string& word = line.rest[i];
    if (word == "--lang" && i + 1 < line.rest.size()) line.language = line.rest[i + 1];
    if (word.starts_with("--lang=")) line.language = word.substr(word.find('=') + 1);
  }
  return line;
}

void read_after_script(CommandLine& line, const std::vector<ScriptOption>& options) {
  std::vector<Flag> flags;
  for (const ScriptOption& option : options) {
    if (option.is_argument) continue;
    // A script that ends by itself takes --duration over, also if that stands before its name.
    if (option.name == "duration" && option.type == "float" && line.run.duration != 0) {
      line.invocation.options[option.name] =
          fmt::format("{}", static_cast<double>(std::exchange(line.run.duration, 0)) / 1e9);
    }
    flags.push_back({option.letter, flag_of(option).substr(2), option.type == "bool" ? "" : "VALUE",
                     "", [&](Line& to, Text text) { to.invocation.options[option.name] = text; }});
  }
  std::ranges::move(own_flags(), std::back_inserter(flags));

  Reader reader(line.rest, std::move(flags));
  while (reader.next(line, [&](Text word) { line.invocation.arguments.push_back(word); })) {
  }
  for (const std::string& word : reader.rest()) read_script_word(line, word, options);
  refuse_conflicts(line);
  Target& target = line.invocation.target;
  target.limits_probes = target.tid != 0 || !target.pids.empty() || !target.cgroup.empty();
}

std::string describe_flags() {
  std::string text;
  for (const Flag& flag : own_flags()) {
    if (flag.help.empty()) continue;
    std::string form = flag.letter != 0 ? std::string{'-', flag.letter} : "";
    if (!flag.name.empty()) form += (form.empty() ? "--" : ", --") + flag.name;
    text += fmt::format("  {:24}{}\n", fmt::format("{} {}", form, flag.value), flag.help);
  }
  return text;
}

}  // namespace corescope
