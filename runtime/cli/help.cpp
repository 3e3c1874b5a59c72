#include "runtime/cli/help.h"
#include "runtime/cli/option_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "frontend/builtins/builtins.h"
#include "frontend/config/config.h"
#include "frontend/events/catalog.h"
#include "frontend/imports/script_files.h"
#include "frontend/probes/providers.h"
#include "frontend/syntax/parse.h"
#include "runtime/cli/command_line.h"
#include "runtime/cli/script_file.h"
#include "system/base/text.h"

namespace corescope {
namespace {

struct Topic {
  std::string_view section;
  std::vector<std::string> names;  // its own, then the others that it has
  FunctionHelp help;
};

struct KeywordHelp {
  const char* names;  // its own, and then the words that only occur with it
  const char* form;
  const char* summary;
  const char* example;
};

constexpr KeywordHelp keyword_help[] = {
    {"argument", "argument NAME [= DEFAULT];",
     "A constant that the next word of the command line sets. With no default, it is required.",
     R"(argument name = "world"; begin { print(name); })"},
    {"break", "break;", "Leaves the innermost loop.",
     "begin { for ($i : 0..9) { if ($i == 2) { break; } print($i); } }"},
    {"config", "config = { SETTING = VALUE; ... }",
     "Changes settings. It comes before the first probe.",
     "config = { max_strlen = 200 } begin { print(config().max_strlen); }"},
    {"const", "const NAME = VALUE;",
     "Names a constant. `${NAME}` puts it into the name of a probe.",
     "const rate = 49; profile:hz:${rate} { @samples = count(); }"},
    {"continue", "continue;", "Goes on with the next turn of the innermost loop.",
     "begin { for ($i : 0..4) { if ($i == 2) { continue; } print($i); } }"},
    {"enum", "enum NAME { VALUE, ... }",
     "Numbers that print by their names, such as the states of a `dwell`.",
     "enum State { Running, Sleeping } begin { print(Sleeping); }"},
    {"event", "event FAMILY:NAME(ARGUMENT[: TYPE], ...);",
     "Declares an event, which `fire` raises and blocks name like a probe. The `///` lines above "
     "it are its help.",
     "event shop:sale(amount); begin { fire shop:sale(5); } shop:sale { print(args.amount); }"},
    {"fire", "fire FAMILY:NAME(VALUE, ...);",
     "Runs the blocks that name an event, in their order and in this same firing. A value that no "
     "block reads is not computed.",
     "event shop:sale(amount); begin { fire shop:sale(5); } shop:* { print((probe, args)); }"},
    {"fn", "fn NAME($PARAMETER, ...) { ... }",
     "A function. It is inlined at each call, with that call's types, so it cannot call itself.",
     "fn twice($n) { return 2 * $n; } begin { print(twice(21)); }"},
    {"for by asc desc limit",
     "for ($i : FIRST..END) { ... }\nfor ($kv : @MAP [by KEY [asc|desc]] [limit N]) { ... }",
     "Loops over numbers up to END, a list, or a map's entries, where `$kv.0` is the key and "
     "`$kv.1` the value. `by` sorts, in user space only.",
     "begin { for ($i : 0..5) { @m[$i] = $i * $i; } for ($kv : @m by $kv.1 desc limit 2) { "
     "print($kv); } }"},
    {"global", "global @NAME [= VALUE], ...;", "Declares maps that are not printed at the end.",
     "global @total = 40; begin { print(@total + 2); }"},
    {"hash sparsehash lruhash", "let @NAME = hash|sparsehash|lruhash(KEYS);",
     "A map of so many keys. `sparsehash` takes its memory as keys come, and the others at the "
     "start. A full `lruhash` replaces a key that was not used lately.",
     "let @recent = lruhash(100); begin { @recent[1] = 2; }"},
    {"if else", "if (CONDITION) { ... } [else if (CONDITION) { ... }] [else { ... }]",
     "Chooses a branch. One that a constant rules out is dropped before it is checked.",
     R"(begin { if (ncpus > 1) { print("several"); } else { print("one"); } })"},
    {"import", R"(import "NAME";)",
     "Adds the functions, constants, events and probes of another script, or of all in a folder. "
     "It "
     "is looked for beside this script, and in the folders of `-I`.",
     ""},
    {"int64 int8 int16 int32 uint8 uint16 uint32 uint64 bool float string char short int long "
     "signed unsigned",
     "int8 to int64, uint8 to uint64, bool, float, string\nchar, short, int, long, signed, "
     "unsigned",
     "Types, for a cast or a `let`. A variable needs no declaration. Only user space has `float`.",
     "begin { $n = 300; print(((uint8)$n, (int)-1, (float)$n / 8)); }"},
    {"let", "let $NAME[: TYPE] [= VALUE];\nlet @NAME = KIND(KEYS);",
     "Declares a variable of this block or, outside the probes, a map's kind and size.",
     "let @recent = lruhash(100); begin { let $n: uint8 = 7; @recent[$n] = 1; }"},
    {"macro", "macro NAME(PARAMETER, ...) { ... }",
     "Like `fn`, but a `$` parameter is the caller's own variable.",
     "macro bump($n) { $n++; } begin { $n = 1; bump($n); print($n); }"},
    {"option one_of at_least at_most above below", "option[(-LETTER)] NAME = DEFAULT[, RULE...];",
     "A constant that the flag `--NAME` sets. The default gives its type, and `false` makes a flag "
     "with no value. The `///` lines above it are its help. The rules are `one_of(A, B, ...)`, "
     "`at_least(N)`, `at_most(N)`, `above(N)` and `below(N)`.",
     "option(-n) top = 10; begin { print(top); }"},
    {"return", "return [VALUE];", "Leaves a function, or ends the block of a probe.",
     "fn sign($n) { if ($n < 0) { return -1; } return 1; } begin { print(sign(-5)); }"},
    {"struct union typedef", "struct NAME { ... }\nunion NAME { ... }\ntypedef TYPE NAME;",
     "Declares a type as C does, which needs Clang. The kernel's own types need no declaration.",
     "struct point { int x; int y; } begin { print(sizeof(struct point)); }"},
    {"test", "test:NAME { ... }", "A block that only `corescope --test` runs.",
     R"(begin { @n = 2; } test:starts_at_two { assert(@n == 2, "it does not"); })"},
    {"true false", "true\nfalse", "The two values of a `bool`.",
     "begin { print(true && !false); }"},
    {"typeof", "typeof(EXPRESSION)", "The type of an expression, for a cast or a declaration.",
     "begin { $byte = (uint8)1; print((typeof($byte))300); }"},
    {"unroll", "unroll(COUNT) { ... }", "Compiles a constant number of copies of the code.",
     "begin { $n = 1; unroll(4) { $n *= 2; } print($n); }"},
    {"while", "while (CONDITION) { ... }",
     "Loops, with `break` and `continue`. In the kernel, `max_loop_iterations` bounds it.",
     "begin { $n = 1; while ($n < 100) { $n *= 2; } print($n); }"},
};

// An event is described by its `///` lines, of which the last may be its example.
FunctionHelp help_of(const ast::Event& event) {
  constexpr std::string_view label = "Example: ";
  const size_t example = event.doc.find(label);
  return {event.name, signature_of(event), event.doc.substr(0, example),
          example != std::string::npos ? event.doc.substr(example + label.size()) : ""};
}

std::vector<Topic> topics() {
  std::vector<Topic> all;
  for (const ProviderHelp& probe : provider_help()) {
    Topic topic{"Probes",
                {std::string(probe.name)},
                {.signature = std::string(probe.syntax),
                 .summary = std::string(probe.summary),
                 .example = std::string(probe.example)}};
    for (const std::string_view alias : probe.aliases) {
      topic.help.summary += fmt::format("{} `{}`", topic.names.size() == 1 ? " Also" : ",", alias);
      topic.names.emplace_back(alias);
    }
    if (!probe.aliases.empty()) topic.help.summary += '.';
    all.push_back(std::move(topic));
  }
  for (const Ast& file : standard_library()) {
    for (const ast::Event& event : file.events) {
      const std::string family = split(event.name, ':').front();
      all.push_back({"Events", {event.name, family, family + ":"}, help_of(event)});
    }
  }
  for (const auto& [names, form, summary, example] : keyword_help) {
    all.push_back({"Keywords", split(names, ' '), {"", form, summary, example}});
  }
  for (const FunctionHelp& one : function_help()) all.push_back({"Functions", {one.name}, one});
  for (const FunctionHelp& one : setting_help()) all.push_back({"Settings", {one.name}, one});
  return all;
}

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(" \n") + 1);
  return text.erase(0, text.find_first_not_of(" \n"));
}

std::string indented(const std::string& text, size_t columns) {
  std::string result;
  for (const std::string& line : split(trimmed(text), '\n')) {
    result += line.empty() ? "\n" : std::string(columns, ' ') + line + '\n';
  }
  return result;
}

std::string capitals(std::string text) {
  for (char& letter : text) letter = static_cast<char>(toupper(letter));
  return text;
}

// The tests compile each example of the reference. An example that only some machines can compile
// gets a word after its opening fence, which names what it needs (see docs/testing.md).
std::string_view need_of(const std::string& example) {
  const auto has = [&](const char* text) { return example.find(text) != std::string::npos; };
  if (has("hardware:")) return " hardware-counters";
  if (has("override(")) return " overrides";
  if (has("replaying") || has("is_recorded(")) return " replay";
  constexpr std::array rare{
      "kprobe:", "kretprobe:", "fentry:", "fexit:", "watchpoint:", "percpu_kaddr", "write_user("};
  return std::ranges::any_of(rare, has) ? " guest" : "";
}

std::string describe(const ScriptOption& option) {
  std::string form = capitals(option.name);
  if (!option.is_argument) {
    form = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "    ";
    form += flag_of(option);
    if (option.type != "bool") form += option.type == "string" ? " TEXT" : " N";
  }
  std::string doc = trimmed(option.doc);
  const std::string& fallback = option.default_text;
  if (!option.rules.empty()) doc += fmt::format(" ({})", describe_rules(option));
  if (option.type != "bool" && !fallback.empty() && fallback != "\"\"") {
    doc += fmt::format(" (default: {})", fallback);
  }
  constexpr size_t column = 28;
  return fmt::format("  {:{}}  {}\n", form, column - 4, trimmed(indented(doc, column)));
}

}  // namespace

std::string general_usage() {
  return "usage: corescope [flags] FILE [script options and arguments]\n"
         "       corescope [flags] -e PROGRAM [arguments]\n"
         "       corescope -l [PATTERN]\n";
}

std::string general_help() {
  return fmt::format(R"(corescope traces Linux with short scripts, which it compiles to eBPF.

{}
FILE is a path, - for the standard input, or the name of a shipped tool.

Flags:
{}
Examples:
  corescope -e 'tracepoint:raw_syscalls:sys_enter {{ @[comm] = count(); }}'
  corescope cpuwalk.cs --duration 3
  corescope -lv 'tracepoint:sched:*'
  corescope --help hist
)",
                     general_usage(), describe_flags());
}

std::string script_usage(const Ast& ast, const std::vector<ScriptOption>& options) {
  const std::string& path = ast.source->name;
  std::string text = "usage: " + path.substr(path.rfind('/') + 1) + " [options]";
  for (const ScriptOption& option : options) {
    if (!option.is_argument) continue;
    text += option.is_required ? " " + capitals(option.name) : " [" + capitals(option.name) + "]";
  }
  return text + '\n';
}

std::string script_help(const Ast& ast, const std::vector<ScriptOption>& options) {
  std::string text = ast.doc.empty() ? "" : trimmed(ast.doc) + "\n\n";
  text += script_usage(ast, options) + '\n';
  for (const ScriptOption& option : options) text += describe(option);
  for (const ast::Event& event : ast.events) {
    const FunctionHelp help = help_of(event);
    text += fmt::format("  event {}\n{}", help.signature, indented(help.summary, 6));
  }
  return text + (options.empty() && ast.events.empty() ? "" : "\n") +
         "corescope's own flags work too, such as -p PID, -c CMD and --duration SECONDS.\n"
         "`corescope --help` lists them.\n";
}

std::optional<std::string> topic_help(const std::string& name) {
  // One entry, that of `arg0`, stands for all of `arg0`, `arg1` and so on.
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  const std::string first = digits < name.size() ? name.substr(0, digits) + '0' : name;
  std::string text;
  for (const auto& [section, names, help] : topics()) {
    if (std::ranges::count(names, name) + std::ranges::count(names, first) == 0) continue;
    text += fmt::format("{}{}\n\n{}", text.empty() ? "" : "\n", help.signature,
                        indented(help.summary, 2));
    if (!help.example.empty()) text += "\nExample:\n" + indented(help.example, 2);
  }
  return text.empty() ? std::nullopt : std::optional(text);
}

std::vector<std::string> topic_names() {
  std::vector<std::string> names;
  for (const Topic& topic : topics()) names.push_back(topic.names.front());
  return names;
}

std::string reference() {
  std::string text =
      "# Reference\n\n"
      "`corescope --help NAME` shows any entry. `corescope --reference` prints this page.\n";
  std::string_view last_section;
  for (const auto& [section, names, help] : topics()) {
    if (std::exchange(last_section, section) != section) text += fmt::format("\n## {}\n", section);
    text += fmt::format("\n### {}\n\n{}\n{}\n", names.front(), indented(help.signature, 4),
                        trimmed(help.summary));
    if (help.example.empty()) continue;
    text +=
        fmt::format("\n```corescope{}\n{}\n```\n", need_of(help.example), trimmed(help.example));
  }
  return text;
}

std::vector<ListedProbe> library_events() {
  std::vector<ListedProbe> events;
  for (const Ast& file : standard_library()) {
    std::ranges::move(listed_events(file), std::back_inserter(events));
  }
  return events;
}

std::string list_tools() {
  std::string text;
  for (const std::string& name : shipped_tools()) {
    Diagnostics diagnostics;
    const std::string doc = trimmed(parse(read_script(tool_path(name)), diagnostics).doc);
    text += fmt::format("{:20}{}\n", name, doc.substr(0, doc.find('\n')));
  }
  return text;
}

std::string version() { return "corescope " CORESCOPE_VERSION "\n"; }

}  // namespace corescope
