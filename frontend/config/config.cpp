#include "frontend/config/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/program/build.h"
#include "frontend/syntax/limits.h"
#include "system/base/numbers.h"
#include "system/base/overloaded.h"
#include "system/base/text.h"

namespace corescope {
namespace {

struct Number {
  uint64_t Settings::* field;
  uint64_t least;
  uint64_t most;
};
struct Choice {
  std::string_view words;  // separated by `|`
  struct Access {
    void (*set)(Settings& settings, size_t word);
    size_t (*get)(const Settings& settings);  // 0 for a value that has no word
  } access;
};
// Each word stands for the value at the same place in this list.
template <auto Field, auto... Values>
constexpr Choice::Access one_of = {
    [](Settings& settings, size_t word) { settings.*Field = std::array{Values...}.at(word); },
    [](const Settings& settings) -> size_t {
      constexpr std::array values{Values...};
      return (std::ranges::find(values, settings.*Field) - values.begin()) % values.size();
    }};
// A setting of bpftrace's that corescope has no need of. It is accepted with a warning, which is
// the row's summary.
struct Needless {};

struct SettingRow {
  std::string_view name;
  std::variant<Number, bool Settings::*, std::string Settings::*, Choice, Needless> kind;
  std::string_view summary;
};

constexpr SettingRow rows[] = {
    {"max_map_keys", Number{&Settings::max_map_keys, 1, limits::map_keys},
     "The keys that each map can hold. Memory is taken only as they come."},
    {"max_strlen", Number{&Settings::max_strlen, 2, limits::literal_bytes},
     "The room for a string or a buffer, in bytes."},
    {"max_probes", Number{&Settings::max_probes, 1, 1 << 20},
     "The probes that a script may attach."},
    {"max_bpf_progs", Number{&Settings::max_bpf_progs, 1, 1 << 20},
     "The BPF programs that a script may become."},
    {"max_loop_iterations", Number{&Settings::max_loop_iterations, 1, 1 << 23},
     "The iterations that all the loops of one firing may make in the kernel."},
    {"max_cat_bytes", Number{&Settings::max_cat_bytes, 1, 1 << 30}, "The most that cat() prints."},
    {"max_join_arguments", Number{&Settings::max_join_arguments, 1, 128},
     "The strings that join() prints."},
    {"max_unwind_megabytes", Number{&Settings::max_unwind_megabytes, 1, 4096},
     "The kernel memory for the unwind tables of `ustack`. It is taken only as files come."},
    {"perf_rb_pages", Number{&Settings::perf_rb_pages, 0, 1 << 18},
     "The size of the output ring, in pages; 0 sizes it by the script's records."},
    {"log_size", Number{&Settings::log_size, 1024, 1 << 30},
     "The room for the verifier's log, in bytes."},
    {"cpp_demangle", &Settings::cpp_demangle, "Whether C++ and Rust names are demangled."},
    {"show_debug_info", &Settings::show_debug_info,
     "Whether user stacks show inlined frames and source lines, where there is DWARF."},
    {"print_maps_on_exit", &Settings::print_maps_on_exit,
     "Whether the maps are printed at the end."},
    {"align_histograms", &Settings::align_histograms,
     "Whether all keys of a histogram map are printed over one range of buckets."},
    {"fast_paths", &Settings::fast_paths,
     "Whether the compiler may choose cheaper hooks and kinds of map."},
    {"limit_to_command", &Settings::limit_to_command,
     "Whether -c limits the probes to its command, as -p does to a process. Other processes then "
     "do not pay for uprobes on a library."},
    {"early_returns", &Settings::early_returns,
     "Whether a uretprobe fires as its function jumps to `memset`, `memcpy` or `memmove`, with the "
     "value that those will return. `retval` is then right, but the call's time is too short."},
    {"kernel_returns", &Settings::kernel_returns,
     "Whether every uretprobe is the kernel's own, which costs a third as much. It needs --unsafe, "
     "since it crashes a program that throws an exception through the function or switches "
     "stacks."},
    {"warn_of_merged_functions", &Settings::warn_of_merged_functions,
     "Whether to warn of a probed function that has the same code as another one."},
    {"missing_probes",
     Choice{"error|warn|ignore", one_of<&Settings::missing_probes, MissingProbes::error,
                                        MissingProbes::warn, MissingProbes::ignore>},
     "What a probe that does not exist, or cannot be attached, leads to."},
    {"stack_mode",
     Choice{"bpftrace|perf|raw|build_id",
            one_of<&Settings::stack_mode, StackMode::bpftrace, StackMode::perf, StackMode::raw,
                   StackMode::build_id>},
     "How stacks are printed."},
    {"unwinder",
     Choice{"dwarf|frame_pointers",
            one_of<&Settings::unwinder, UnwinderKind::dwarf, UnwinderKind::frame_pointers>},
     "How `ustack` finds frames: by each file's unwind information, or by the kernel's own walk, "
     "which is right only for code that keeps frame pointers."},
    {"str_trunc_trailer", &Settings::cut_mark, "What a string that was cut ends in."},
    {"license", &Settings::license, "The licence that the BPF programs declare to the kernel."},
    {"on_stack_limit", Needless{}, "values leave the stack whenever they do not fit"},
    {"cache_user_symbols", Needless{},
     "symbols are cached for each file, and mappings for each process"},
    {"lazy_symbolication", Needless{}, "symbols are always read when they are first printed"},
    {"symbol_source", Needless{}, "symbols come from ELF files"},
    {"max_type_res_iterations", Needless{}, "types are resolved when they are used"},
};

std::string with_case(std::string text, int (*change)(int)) {
  std::ranges::transform(text, text.begin(),
                         [&](unsigned char letter) { return static_cast<char>(change(letter)); });
  return text;
}

void set(Settings& settings, const SettingRow& row, const std::string& text) {
  const auto choose = [&](std::string_view words) {
    const std::vector<std::string> choices = split(words, '|');
    const auto found = std::ranges::find(choices, with_case(text, tolower));
    if (found == choices.end()) throw Error(fmt::format("{} is one of {}", row.name, words));
    return static_cast<size_t>(found - choices.begin());
  };
  std::visit(
      Overloaded{[&](const Number& number) {
                   const std::optional<uint64_t> value = parse_number<uint64_t>(text);
                   if (!value || *value < number.least || *value > number.most) {
                     throw Error(fmt::format("{} is a number from {} to {}", row.name, number.least,
                                             number.most));
                   }
                   settings.*number.field = *value;
                 },
                 [&](bool Settings::* flag) { settings.*flag = choose("false|true|0|1") % 2 == 1; },
                 [&](std::string Settings::* field) { settings.*field = text; },
                 [&](const Choice& choice) { choice.access.set(settings, choose(choice.words)); },
                 [](Needless) {}},
      row.kind);
}

void apply(Settings& settings, const ast::Constant& entry, Diagnostics& diagnostics) {
  std::string name = with_case(entry.name, tolower);
  if (name.starts_with("bpftrace_")) name.erase(0, name.find('_') + 1);
  const std::string text = std::visit(
      Overloaded{
          [](const ast::Integer& number) { return std::to_string(number.value); },
          [](const ast::Boolean& flag) { return std::string(flag.value ? "true" : "false"); },
          [](const ast::String& string) { return string.value; },
          [](const ast::Name& word) { return word.name; },
          [](const auto&) -> std::string {
            throw Error("a setting is a number, a word or a string");
          }},
      entry.value->node);
  // Every feature that bpftrace calls unstable is simply on.
  if (name.starts_with("unstable_")) {
    if (text == "error")
      diagnostics.warning(entry.span,
                          fmt::format("{} has no effect: the feature is always on", name));
    return;
  }
  const auto* row = std::ranges::find(rows, name, &SettingRow::name);
  if (row == std::end(rows)) {
    std::vector<std::string> names;
    for (const SettingRow& known : rows) names.emplace_back(known.name);
    throw Error(fmt::format("unknown setting `{}`", entry.name), suggest(name, names));
  }
  if (std::holds_alternative<Needless>(row->kind)) {
    diagnostics.warning(entry.span, fmt::format("{} has no effect: {}", name, row->summary));
  }
  set(settings, *row, text);
}

// The environment variable by which bpftrace 0.17 knew a setting, if that had another name.
std::string older_variable(std::string_view setting) {
  constexpr std::pair<std::string_view, const char*> renamed[] = {
      {"max_strlen", "BPFTRACE_STRLEN"},
      {"max_map_keys", "BPFTRACE_MAP_KEYS_MAX"},
      {"max_cat_bytes", "BPFTRACE_CAT_BYTES_MAX"}};
  for (const auto& [name, variable] : renamed) {
    if (name == setting) return variable;
  }
  return "";
}

}  // namespace

Settings read_settings(const Ast& ast, Diagnostics& diagnostics) {
  Settings settings;
  for (const ast::Constant& entry : ast.config) {
    try {
      apply(settings, entry, diagnostics);
    } catch (const Error& error) {
      diagnostics.error(Error(entry.span, error.what(), error.help));
    }
  }
  if (const char* text = getenv("BPFTRACE_NO_CPP_DEMANGLE"))
    settings.cpp_demangle = text != std::string_view("1");
  for (const SettingRow& row : rows) {
    const std::string name = with_case(std::string(row.name), toupper);
    for (const std::string& variable :
         {older_variable(row.name), "BPFTRACE_" + name, "CORESCOPE_" + name}) {
      try {
        if (const char* text = getenv(variable.c_str())) set(settings, row, text);
      } catch (const Error& error) {
        diagnostics.error(
            Error(fmt::format("in the environment variable {}: {}", variable, error.what())));
      }
    }
  }
  return settings;
}

Node settings_record(const Settings& settings) {
  std::vector<Node> values;
  std::vector<Type> types;
  std::vector<std::string> names;
  for (const SettingRow& row : rows) {
    Node value = std::visit(
        Overloaded{[&](const Number& number) {
                     return build::constant(Type::uint64(), settings.*number.field);
                   },
                   [&](bool Settings::* flag) { return build::boolean(settings.*flag); },
                   [&](std::string Settings::* field) { return build::string(settings.*field); },
                   [&](const Choice& choice) {
                     return build::string(split(choice.words, '|').at(choice.access.get(settings)));
                   },
                   [](Needless) { return build::nothing(); }},
        row.kind);
    if (value.type.is(Kind::nothing)) continue;
    names.emplace_back(row.name);
    types.push_back(value.type);
    values.push_back(std::move(value));
  }
  return build::tuple(Type::tuple(std::move(types), std::move(names)), std::move(values));
}

std::vector<FunctionHelp> setting_help() {
  const Settings defaults;
  std::vector<FunctionHelp> help;
  for (const SettingRow& row : rows) {
    const std::string value = std::visit(
        Overloaded{
            [&](const Number& number) { return std::to_string(defaults.*number.field); },
            [&](bool Settings::* flag) { return std::string(defaults.*flag ? "true" : "false"); },
            [&](std::string Settings::* field) { return fmt::format("\"{}\"", defaults.*field); },
            [](const Choice& choice) { return std::string(choice.words); },
            [](Needless) { return std::string(); }},
        row.kind);
    if (value.empty()) continue;
    help.push_back(
        {std::string(row.name), fmt::format("{} = {}", row.name, value), std::string(row.summary),
         fmt::format("config = {{ {} = {} }} begin {{ }}", row.name, split(value, '|').front())});
  }
  std::ranges::sort(help, {}, &FunctionHelp::name);
  return help;
}

}  // namespace corescope
