// The command: reads the command line, then takes a script through parse, check, compile and run.
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "frontend/advice/remedies.h"
#include "frontend/imports/script_files.h"
#include "frontend/probes/providers.h"
#include "frontend/syntax/parse.h"
#include "runtime/cli/command_line.h"
#include "runtime/cli/features.h"
#include "runtime/cli/help.h"
#include "runtime/cli/option_rules.h"
#include "runtime/cli/script_file.h"
#include "runtime/cli/subject.h"
#include "runtime/cli/target_notes.h"
#include "runtime/run/compile.h"
#include "runtime/symbols/symbols.h"
#include "system/base/clock.h"
#include "system/base/owned.h"
#include "system/kernel/features.h"

namespace corescope {

namespace {

constexpr int status_of_error = 1;
constexpr int status_of_usage = 2;

// If stdout is closed, the next file that we open would get its number, and our output with it.
void occupy_standard_descriptors() {
  int descriptor = 0;
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/", O_PATH | O_CLOEXEC);
  close(descriptor);
}

std::string probes_of(const Program& program) {
  std::string text;
  for (const auto* entries : {&program.user_entries, &program.kernel_entries}) {
    for (const Entry& entry : *entries) {
      if (entry.is_library || entry.is<hook::Setup>()) continue;
      for (const Case& one : entry.cases) {
        for (const uint32_t hook : one.hooks) text += program.hooks[hook].name + '\n';
      }
    }
  }
  return text;
}

// Whether the script reads `$1` or `$#`. One that imports others is assumed to.
bool reads_numbered_arguments(const Ast& ast) {
  bool reads = !ast.imports.empty();
  for_each_expr(ast, [&](const ast::Expr& expr) {
    reads |= std::holds_alternative<ast::Positional>(expr.node);
  });
  for (const ast::Probe& probe : ast.probes) {
    for (const ast::ProbeName& name : probe.names) {
      for (const char digit : std::string_view("123456789")) {
        reads |= name.text.find(std::string{'$', digit}) != std::string::npos;
      }
    }
  }
  return reads;
}

// An argument that the script never reads is usually a mistake. But bpftrace ignores such words, so
// they are refused only for scripts that cannot have been written for bpftrace.
void refuse_surplus_words(const CommandLine& line, const Ast& ast) {
  const std::vector<std::string>& words = line.invocation.arguments;
  const size_t declared = std::ranges::count(ast.options, true, &ast::Option::is_argument);
  const bool is_ours = ast.source->name.ends_with(".cs") || !ast.options.empty();
  if (words.size() <= declared || !is_ours || reads_numbered_arguments(ast)) return;
  throw UsageError(
      fmt::format("the script has no use for the argument `{}`", words[declared]),
      line.command ? "put the whole command of -c in quotes" : "--help lists its options");
}

class Command {
 public:
  int run(std::vector<std::string> words) {
    line_ = read_until_script(std::move(words));
    if (line_.program) return run_script(add_source("stdin", *line_.program));
    const bool names_script = line_.file && find_script(*line_.file);
    if (line_.file && line_.action == Action::help) {
      if (const auto text = topic_help(*line_.file)) return show(*text);
      if (!names_script) {
        throw Error(
            fmt::format("there is no function, keyword, probe, setting or tool `{}`", *line_.file),
            suggest(*line_.file, topic_names()));
      }
    }
    if (line_.file && (names_script || line_.action != Action::list)) {
      return run_script(read_script(*line_.file));
    }
    read_after_script(line_, {});
    return run_without_script();
  }

  const std::string& usage() const { return usage_; }

 private:
  Kernel& kernel() { return source_->kernel(); }

  // The answer to a flag that asks about corescope itself. Nothing if the action needs a script.
  std::optional<std::string> describe_corescope() {
    switch (line_.action) {
      case Action::help:
        return general_help();
      case Action::version:
        return version();
      case Action::info:
        if (!line_.source) return machine_info(kernel());
        open_source();
        return line_.describe_source();
      case Action::tools:
        return list_tools();
      case Action::reference:
        return reference();
      case Action::run:
      case Action::check:
      case Action::emit:
      case Action::list:
        break;
    }
    return std::nullopt;
  }

  int run_without_script() {
    if (const std::optional<std::string> text = describe_corescope()) return show(*text);
    if (line_.action != Action::list) {
      throw UsageError("there is no script to run", "`corescope --help` lists the flags");
    }
    if (!line_.invocation.arguments.empty()) {
      throw UsageError("-l takes one pattern", "quote it, so that the shell leaves it alone");
    }
    open_source();
    if (line_.list_source) {
      if (const auto text = line_.list_source(line_.file.value_or("*"))) return show(*text);
    }
    return show(list_probes(line_.file.value_or("*"), line_.run.verbose, library_events(),
                            {kernel(), line_.invocation.target, Settings()}));
  }

  // Also reads the rest of the command line, and fills in the options that the script declares.
  std::optional<Ast> parse_script(const Source& source, std::vector<ScriptOption>& options) {
    Diagnostics diagnostics;
    if (const auto parse_dialect = dialect_of(line_).parse) {
      read_after_script(line_, {});
      Ast ast = parse_dialect(source, line_, diagnostics);
      return report(diagnostics) ? std::optional(std::move(ast)) : std::nullopt;
    }
    Ast ast = parse(source, diagnostics);
    if (!report(diagnostics)) return std::nullopt;
    options = script_options(ast, kernel());
    if (line_.file) usage_ = script_usage(ast, options);
    read_after_script(line_, options);
    return ast;
  }

  int run_script(const Source& source) {
    script_ = &source;
    std::vector<ScriptOption> options;
    std::optional<Ast> ast = parse_script(source, options);
    if (!ast) return status_of_error;
    if (line_.action == Action::help) return show(script_help(*ast, options));
    if (const std::optional<std::string> text = describe_corescope()) return show(*text);
    refuse_surplus_words(line_, *ast);
    enforce_rules(options, line_.invocation);
    if (line_.rewrite != nullptr) line_.rewrite(*ast, line_.source != nullptr);
    combine_features(line_, [&](CommandLine other) {
      line_ = std::move(other);
      return run_parsed(ast);
    });
    note("parsed");
    return run_parsed(ast);
  }

  // Frees the syntax tree once it has been checked.
  int run_parsed(std::optional<Ast>& ast) {
    open_source();
    watch_probes(line_);
    Diagnostics diagnostics;
    const std::optional<Program> program =
        make_program(*ast, line_.invocation, kernel(), diagnostics);
    // On a kernel that is too old, a correct script may name fields that do not exist yet.
    if (diagnostics.failed() && !kernel().is_recording()) {
      if (const std::optional<Error> too_old = find_missing_features()) diagnostics.error(*too_old);
    }
    if (!report(diagnostics) || !program) return status_of_error;
    // A tool whose options have left it only `begin` and `end` attaches nothing.
    const auto is_lifecycle = [](const Hook& hook) {
      return !hook.kind().runs_in_kernel() && !hook.kind().recurs;
    };
    line_.run.quiet |= !ast->options.empty() && !line_.run.stays &&
                       std::ranges::all_of(program->hooks, is_lifecycle);
    ast.reset();
    note("checked");
    if (line_.action == Action::list) return show(probes_of(*program));
    if (line_.action == Action::emit) return show(compile(*program, line_.emit));

    line_.run.only_checks = line_.action == Action::check;
    source_->load(*program, line_.run, [&] { note("compiled"); });
    if (program->needs_kernel()) note("loaded");
    return line_.run.only_checks ? 0 : run_program(*program);
  }

  int run_program(const Program& program) {
    Sink sink(open_output(), line_.buffering);
    Symbols symbols(program.settings.cpp_demangle);
    Renderer renderer(program, kernel(), symbols);
    Output output = line_.format(program, sink, renderer);
    output.printer->use_subject(subject_of(line_));
    const std::unique_ptr<Runner> runner =
        source_->make_runner(program, line_.run, *output.printer, symbols);
    kernel().forget();

    std::vector<std::unique_ptr<Observer>> observers;
    observers.push_back(target_notes());
    if (output.observer) observers.push_back(std::move(output.observer));
    for (const auto& [flag, make] : line_.observers) observers.push_back(make());
    for (const std::unique_ptr<Observer>& observer : observers) observer->observe(*runner);

    const int status = runner->run();
    for (const std::unique_ptr<Observer>& observer : observers) observer->finish();
    note("ended");
    return status;
  }

  void open_source() {
    if (line_.source) source_ = line_.source(line_);
    source_->find_target(line_.invocation.target, line_.command);
  }

  // The file is opened for appending. Otherwise, once a log rotation has truncated it, we would go
  // on writing at our old offset, and the file would start with that many zero bytes.
  int open_output() {
    if (line_.output.empty()) return STDOUT_FILENO;
    constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
    output_ = Descriptor(open(line_.output.c_str(), flags, 0666));
    if (!output_) throw Error(fmt::format("cannot write {}: {}", line_.output, strerror(errno)));
    return output_.get();
  }

  int show(const std::string& text) {
    signal(SIGPIPE, SIG_IGN);
    Sink sink(open_output(), Buffering::full);
    sink.write(text);
    sink.flush();
    return 0;
  }

  // Prints the errors and warnings, and gives false if there was an error.
  bool report(const Diagnostics& diagnostics) const {
    const bool is_own_dialect = dialect_of(line_).parse == nullptr;
    for (const Diagnostic& one : diagnostics.all()) {
      if (one.severity != Severity::error && !line_.run.warnings) continue;
      const bool is_from_shell = line_.program && one.span.source == script_;
      fputs(render(is_own_dialect ? with_remedy(one, is_from_shell) : one).c_str(), stderr);
    }
    return !diagnostics.failed();
  }

  void note(std::string_view stage) const {
    if (!line_.run.verbose || line_.action == Action::list) return;
    fmt::print(stderr, "corescope: {} at {:.1f} ms\n", stage,
               static_cast<double>(now() - started_) / millisecond);
  }

  uint64_t started_ = now();
  CommandLine line_;
  const Source* script_ = nullptr;
  std::string usage_ = general_usage();
  std::unique_ptr<EventSource> source_ = events_of_running_kernel(interpreter_in_stacks);
  Descriptor output_;
};

int fail(const Error& error, int status) {
  fputs(render({Severity::error, error.span, error.what(), error.help}).c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace corescope

int main(int count, char** words) {
  using namespace corescope;
  // A parent that ignores SIGCHLD would leave us without the status of our own children.
  signal(SIGCHLD, SIG_DFL);
  occupy_standard_descriptors();
  Command command;
  try {
    return command.run({words + 1, words + count});
  } catch (const UsageError& error) {
    fail(error, status_of_usage);
    fputs(command.usage().c_str(), stderr);
    return status_of_usage;
  } catch (const Error& error) {
    return fail(error, status_of_error);
  } catch (const std::bad_alloc&) {
    return fail(Error("out of memory", "use fewer keys, or raise the limit"), status_of_error);
  } catch (const std::exception& error) {
    return fail(Error(error.what()), status_of_error);
  }
}
