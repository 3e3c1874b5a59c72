#include "runtime/cli/features.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <iterator>
#include <type_traits>
#include <utility>

#include "frontend/notices/notices.h"
#include "frontend/stap/parse.h"
#include "runtime/heat_map/heat_map_printer.h"
#include "runtime/live/live_printer.h"
#include "runtime/metrics/publisher.h"
#include "runtime/output/json_printer.h"
#include "runtime/profiles/flame_graph.h"
#include "runtime/profiles/folded.h"
#include "runtime/profiles/pprof.h"
#include "runtime/python/python.h"
#include "runtime/record/record.h"
#include "runtime/replay/replay.h"
#include "runtime/script_tests/test_blocks.h"
#include "runtime/script_tests/test_report.h"
#include "runtime/stats/stats.h"
#include "runtime/timeline/picture.h"
#include "runtime/timeline/timeline_printer.h"
#include "runtime/timeline/trace_events.h"

namespace corescope {
namespace {

// For a format that is only a printer.
template <typename FormatPrinter>
Output printed_by(const Program& program, Sink& sink, Renderer& renderer) {
  if constexpr (std::is_constructible_v<FormatPrinter, Sink&, Renderer&>) {
    return {std::make_unique<FormatPrinter>(sink, renderer)};
  } else {
    return {std::make_unique<FormatPrinter>(program, sink, renderer)};
  }
}

struct FormatRow {
  OutputFormat make;
  const Extension* needs = nullptr;  // what the program must send for this format, if anything
};

// The values of -f.
const Choices<FormatRow>& output_formats() {
  static const Choices<FormatRow> formats{
      {"text", {plain_text}},
      {"json", {printed_by<JsonPrinter>, &print_times}},
      {"folded", {printed_by<FoldedPrinter>, &no_notices_for_profile}},
      {"flamegraph", {printed_by<FlameGraphPrinter>, &no_notices_for_profile}},
      {"heatmap", {printed_by<HeatMapPrinter>}},
      {"pprof", {printed_by<PprofPrinter>, &no_notices_for_profile}},
      {"timeline", {timeline_written_by<write_timeline_picture>, &all_notices}},
      {"perfetto", {timeline_written_by<write_trace_events>, &all_notices}},
  };
  return formats;
}

void set_format(CommandLine& line, const FormatRow& format) {
  line.format = format.make;
  std::vector<const Extension*>& extensions = line.invocation.extensions;
  for (const auto& [name, earlier] : output_formats()) std::erase(extensions, earlier.needs);
  if (format.needs != nullptr) extensions.push_back(format.needs);
}

void set_replay(CommandLine& line, const std::string& path) {
  line.source_path = path;
  line.source = [path](CommandLine& whole) {
    std::unique_ptr<RecordingSource> source = events_of_recording(path);
    RecordingSource* file = source.get();
    whole.invocation.interposer = &file->interposer();
    whole.describe_source = [file] { return file->summary().text(file->kernel()); };
    whole.list_source = [file, &whole](const std::string& pattern) {
      return file->list(pattern, whole.run.verbose);
    };
    return source;
  };
}

// The same script with the same options, on the recording of --base and with that one's own target.
CommandLine line_for_base(const CommandLine& line, const std::string& path) {
  CommandLine other{.invocation = line.invocation, .globals = line.globals};
  other.invocation.target = {};
  other.invocation.unsafe = false;  // `system` must not run a second time
  other.run = {.quiet = true, .warnings = line.run.warnings, .strict = line.run.strict};
  other.format = printed_by<FoldedPrinter>;
  set_replay(other, path);
  return other;
}

// The folded stacks in a file, or those that the script makes of it if it is a recording.
std::string folded_text_of(const std::string& path, const CommandLine& line,
                           const RunScript& run_script) {
  // A recording may be huge, and a pipe can be read only once.
  std::ifstream file(path, std::ios::binary);
  std::string text(4096, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  if (!file.is_open() || file.bad()) {
    throw Error(fmt::format("cannot read {}: {}", path, strerror(errno)));
  }
  if (starts_like_recording(text)) {
    return output_of_second_run(run_script, line_for_base(line, path), path);
  }
  // A binary file is no profile, as its start will show. It may also be endless, as /dev/zero is.
  if (text.find('\0') == std::string::npos) text.append(std::istreambuf_iterator(file), {});
  return text;
}

// Hands the profile of --base to the flame graph.
class BaseGiver : public Observer {
 public:
  explicit BaseGiver(BaseProfile base) : base_(std::move(base)) {}
  void observe(Runner& run) override {
    dynamic_cast<FlameGraphPrinter&>(run.printer()).compare_with(std::move(base_));
  }

 private:
  BaseProfile base_;
};

Ast parse_systemtap(const Source& source, CommandLine& line, Diagnostics& diagnostics) {
  // In SystemTap, -x only sets target(), and the script decides what to do about it.
  if (line.target_is_x) line.invocation.target.limits_probes = false;
  return parse_stap(source, {line.globals, std::exchange(line.invocation.arguments, {})},
                    diagnostics);
}

// The first is the default.
const std::vector<Dialect>& dialects() {
  static const std::vector<Dialect> all{
      {.names = {"corescope", "bpftrace"}},
      {.names = {"stap"}, .extensions = {".stp", ".STP"}, .parse = parse_systemtap},
  };
  return all;
}

}  // namespace

const Dialect& dialect_of(const CommandLine& line) {
  Choices<const Dialect*> by_name;
  for (const Dialect& dialect : dialects()) {
    for (const std::string_view name : dialect.names) by_name.emplace_back(name, &dialect);
  }
  if (line.language) return *choose(*line.language, "--lang", by_name);
  for (const Dialect& dialect : dialects()) {
    for (const std::string_view extension : dialect.extensions) {
      if (line.file && line.file->ends_with(extension)) return dialect;
    }
  }
  return dialects().front();
}

std::vector<Flag> feature_flags() {
  using Word = const std::string&;
  return {
      {'f', "", "FORMAT", "Print as one of " + names_of(output_formats()),
       [](CommandLine& line, Word name) {
         set_format(line, choose(name, "-f", output_formats()));
       }},
      {0, "base", "FILE", "Colour a flame graph by its change since this profile or recording",
       [](CommandLine& line, Word path) { line.base = path; }},
      {0, "live", "", "Redraw the maps in the terminal every second",
       [](CommandLine& line, Word) { set_format(line, {live_view}); }},
      {0, "serve", "ADDRESS:PORT", "Publish the maps to Prometheus",
       [](CommandLine& line, Word address) {
         line.observers["serve"] = [address] { return metrics_publisher(address); };
         line.run.stays = true;
       }},
      {0, "record", "FILE", "Also write the script's events to FILE",
       [](CommandLine& line, Word path) { line.feature_values["record"] = path; }},
      {0, "keep", "TIME", "Record only the last TIME, such as 10s; snapshot() saves it",
       [](CommandLine& line, Word time) { line.feature_values["keep"] = time; }},
      {0, "keep-megabytes", "N", "The most memory for --keep; 256 by default",
       [](CommandLine& line, Word size) { line.feature_values["keep-megabytes"] = size; }},
      {0, "replay", "FILE", "Run on a recording of corescope, trace-cmd or perf", set_replay},
      {0, "stats", "", "At the end, show each probe's firings and cost",
       [](CommandLine& line, Word) { line.observers["stats"] = nullptr; }},
      {0, "test", "", "Run the script's test:NAME blocks",
       [](CommandLine& line, Word) {
         if (line.format == plain_text) line.format = test_report;
         line.rewrite = turn_tests_into_probes;
         line.run.quiet = true;
       }},
      {0, "lang", "stap", "Read the script as SystemTap's dialect; implied by .stp",
       [](CommandLine& line, Word name) { line.language = name; }},
      {'G', "", "NAME=VALUE", "Set a global of a SystemTap script",
       [](CommandLine& line, Word text) {
         const size_t equals = text.find('=');
         if (equals == std::string::npos) throw UsageError("-G takes NAME=VALUE");
         line.globals[text.substr(0, equals)] = text.substr(equals + 1);
       }},
  };
}

std::unique_ptr<InterpreterFrames> interpreter_in_stacks(bpf_object* object) {
  return python_interpreter(object);
}

void refuse_conflicting_features(const CommandLine& line) {
  if (dialect_of(line).parse != parse_systemtap && !line.globals.empty()) {
    throw UsageError("-G is for SystemTap scripts", "declare an `option`, or add --lang stap");
  }
  if (line.rewrite == turn_tests_into_probes &&
      (line.format != test_report || line.observers.contains("serve"))) {
    throw UsageError("--test cannot go with -f, --live or --serve");
  }
  if (!line.feature_values.empty() && !line.feature_values.contains("record")) {
    throw UsageError("--keep needs --record FILE");
  }
  if (line.base && line.format != printed_by<FlameGraphPrinter>) {
    throw UsageError("--base needs -f flamegraph");
  }
  if (!line.source) return;
  if (line.feature_values.contains("record")) throw UsageError("--replay cannot go with --record");
  if (line.command || line.observers.contains("serve") || line.format == live_view ||
      line.run.dry_run) {
    throw UsageError("--replay cannot go with -c, --serve, --live or --dry-run");
  }
  if (!line.invocation.target.cgroup.empty()) {
    throw UsageError("--replay cannot go with --cgroup", "name the processes with -p");
  }
}

void combine_features(CommandLine& line, const RunScript& run_script) {
  if (line.base && line.action == Action::run) {
    line.observers["base"] =
        [base = read_folded_profile(*line.base,
                                    folded_text_of(*line.base, line, run_script))]() mutable {
          return std::make_unique<BaseGiver>(std::move(base));
        };
  }
  if (!line.feature_values.contains("record")) return;
  Recorder recorder = make_recorder(record_options(line.feature_values, CORESCOPE_VERSION));
  line.interposer = recorder.interposer;
  line.invocation.interposer = recorder.interposer.get();
  line.invocation.extensions.push_back(&room_for_recording);
  line.observers["record"] = std::move(recorder.make_observer);
}

void watch_probes(CommandLine& line) {
  if (!line.observers.contains("stats")) {
    // The output of a recorder is its file.
    if (!line.observers.contains("record")) line.observers["stats"] = stats_suggestion;
    return;
  }
  Stats stats = make_stats(line.invocation.interposer);
  line.invocation.interposer = stats.interposer;
  line.invocation.extensions.push_back(stats.extension);
  line.observers["stats"] = std::move(stats.make_observer);
}

void refuse_feature_input(const std::string& name, std::string_view text) {
  if (!starts_like_recording(text)) return;
  throw Error(name + " is a recording, not a script",
              fmt::format("run a script on it: corescope cputop.cs --replay {}", name));
}

}  // namespace corescope
