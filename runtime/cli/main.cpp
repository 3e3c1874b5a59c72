// The command: reads the command line, then takes a script through parse, check, compile and run.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "frontend/check/definitions.h"
#include "frontend/probes/providers.h"
#include "frontend/stap/parse.h"
#include "frontend/syntax/parse.h"
#include "runtime/cli/command_line.h"
#include "runtime/cli/help.h"
#include "runtime/cli/script_file.h"
#include "runtime/metrics/publisher.h"
#include "runtime/output/live_printer.h"
#include "runtime/replay/replayer.h"
#include "runtime/run/tracer.h"
#include "runtime/symbols/symbols.h"
#include "system/base/clock.h"
#include "system/base/system.h"

namespace corescope {

namespace {

constexpr int status_of_error = 1;
constexpr int status_of_usage = 2;

// Each probe takes descriptors, and a timer takes one on every CPU.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A closed stdout must stay unwritable, rather than become the next descriptor that we open.
void occupy_standard_descriptors() {
  int descriptor = 0;
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = open("/", O_PATH | O_CLOEXEC);
  close(descriptor);
}

std::string compile(const Program& program, Emit emit) {
  return run_in_child("the code generator", [&] {
    std::string result;
    reinterpret_cast<CompileFunction*>(load_module("codegen", "corescope_compile"))(program, emit,
                                                                                    result);
    return result;
  });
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

// Whether `$1` or `$#` occurs, or may in an import.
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

// bpftrace ignores words that a script does not read, so a script that may be bpftrace's does too.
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
        throw Error(fmt::format("there is no function, probe, setting or tool `{}`", *line_.file),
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
  int run_without_script() {
    switch (line_.action) {
      case Action::help:
        return show(general_help());
      case Action::version:
        return show(version());
      case Action::info:
        return show(machine_info(*kernel_));
      case Action::tools:
        return show(list_tools());
      case Action::reference:
        return show(reference());
      case Action::list:
        if (!line_.invocation.arguments.empty()) {
          throw UsageError("-l takes one pattern", "quote it, so that the shell leaves it alone");
        }
        find_target();
        return show(list_probes(line_.file.value_or("*"), line_.verbose,
                                {*kernel_, line_.invocation.target, Settings()}));
      default:
        throw UsageError("there is no script to run", "`corescope --help` lists the flags");
    }
  }

  // A SystemTap script declares no flags, and has its arguments pasted in while it is parsed.
  std::optional<Ast> parse_script(const Source& source, std::vector<ScriptOption>& options) {
    Diagnostics diagnostics;
    if (line_.is_stap()) {
      read_after_script(line_, {});
      const StapOptions given{line_.globals, std::exchange(line_.invocation.arguments, {})};
      Ast ast = parse_stap(source, given, diagnostics);
      return report(diagnostics) ? std::optional(std::move(ast)) : std::nullopt;
    }
    Ast ast = parse(source, diagnostics);
    if (!report(diagnostics)) return std::nullopt;
    options = script_options(ast, *kernel_);
    if (line_.file) usage_ = script_usage(ast, options);
    read_after_script(line_, options);
    return ast;
  }

  int run_script(const Source& source) {
    std::vector<ScriptOption> options;
    std::optional<Ast> ast = parse_script(source, options);
    if (!ast) return status_of_error;
    if (line_.action == Action::help) return show(script_help(*ast, options));
    if (line_.action > Action::help) return run_without_script();
    refuse_surplus_words(line_, *ast);
    note("parsed");

    find_target();
    Diagnostics diagnostics;
    const std::optional<Program> program = check(*ast, line_.invocation, *kernel_, diagnostics);
    if (!report(diagnostics) || !program) return status_of_error;
    // A tool whose options have left it only `begin` and `end` attaches nothing.
    const auto is_lifecycle = [](const Hook& hook) {
      return !hook.kind().runs_in_kernel() && !hook.kind().recurs;
    };
    line_.run.quiet |= !ast->options.empty() && !line_.invocation.serving &&
                       std::ranges::all_of(program->hooks, is_lifecycle);
    ast.reset();
    kernel_->forget();
    note("checked");
    if (line_.action == Action::list) return show(probes_of(*program));
    if (line_.action == Action::emit) return show(compile(*program, line_.emit));

    std::optional<LoadedObject> object;
    if (program->needs_kernel()) {
      require_privileges();
      const std::string elf = compile(*program, Emit::object);
      note("compiled");
      object.emplace(*program, elf, line_.verbose);
      note("loaded");
    }
    return line_.action == Action::check ? 0 : trace(*program, object ? &*object : nullptr);
  }

  int trace(const Program& program, const LoadedObject* object) {
    Sink sink(open_output(), line_.buffering);
    Symbols symbols(program.settings.cpp_demangle);
    Renderer renderer(program.settings, *kernel_, symbols);
    const std::unique_ptr<Printer> printer = make_printer(line_.format, program, sink, renderer);
    SharedMemory memory(program, object != nullptr ? object->shared_memory() : -1);
    if (auto* recording = dynamic_cast<Recording*>(kernel_.get())) {
      symbols.use_recording(recording->kallsyms());
      return Replayer(program, line_.run, memory, *printer, *recording).run();
    }
    Tracer tracer(program, line_.run, object, memory, *printer, *kernel_);
    tracer.events().watch(symbols.follow_processes(program), [&] { symbols.catch_up(); });
    if (auto* live = dynamic_cast<LivePrinter*>(printer.get())) {
      const auto draw = [&, live] { tracer.with_printed_maps([&] { live->draw(tracer); }); };
      tracer.every(second, draw);
      tracer.events().watch(live->changes(), draw);
    }
    std::optional<Publisher> publisher;
    if (line_.invocation.serving) {
      publisher.emplace(line_.serve, program, *printer);
      tracer.events().watch(publisher->requests(), [&] {
        tracer.with_printed_maps([&] { publisher->answer(tracer, tracer.losses()); });
      });
      if (!line_.run.quiet) fmt::print(stderr, "Serving metrics at {}\n", publisher->url());
      if (std::ranges::none_of(program.maps, &Map::printed_at_exit)) {
        Diagnostics diagnostics;
        diagnostics.warning({}, "the script has no map to publish",
                            "--serve publishes the maps that are not declared with `global`");
        report(diagnostics);
      }
    }
    const int status = tracer.run(target_);
    note("ended");
    return status;
  }

  // The child is forked before checking, since its pid is a constant of the script.
  void find_target() {
    Target& target = line_.invocation.target;
    if (line_.invocation.replaying) {
      kernel_ = std::make_unique<Recording>(line_.replay);
      if (target.pid == 0) target.pid = target.tid;
      return;
    }
    if (line_.command) {
      target_.hold_child(*line_.command, target);
    } else if (target.pid != 0 || target.tid != 0) {
      target_.find(target);
    }
    raise_descriptor_limit();
  }

  int open_output() {
    if (line_.output.empty()) return STDOUT_FILENO;
    output_ =
        Descriptor(open(line_.output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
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

  // False if there was an error.
  bool report(const Diagnostics& diagnostics) const {
    for (const Diagnostic& one : diagnostics.all()) {
      if (one.severity == Severity::error || line_.run.warnings) fputs(render(one).c_str(), stderr);
    }
    return !diagnostics.failed();
  }

  void note(std::string_view stage) const {
    if (!line_.verbose || line_.action == Action::list) return;
    fmt::print(stderr, "corescope: {} at {:.1f} ms\n", stage,
               static_cast<double>(now() - started_) / millisecond);
  }

  uint64_t started_ = now();
  CommandLine line_;
  std::string usage_ = general_usage();
  std::unique_ptr<Kernel> kernel_ = running_kernel();
  TargetProcess target_;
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
