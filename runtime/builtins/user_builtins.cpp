#include "runtime/builtins/user_builtins.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <iterator>

#include "runtime/builtins/goroutines.h"
#include "runtime/builtins/histograms.h"
#include "runtime/builtins/shell.h"
#include "runtime/output/names.h"
#include "runtime/output/table.h"
#include "system/base/clock.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

Value list_of(const std::vector<std::string>& names) {
  return Value::List(names.begin(), names.end());
}

}  // namespace

Value UserBuiltins::fit(const Node& node, std::string text) {
  size_t room = std::max(node.type.size, 1U) - 1;
  size_t longest =
      node.calls(Builtin::concat) ? room : std::min<uint64_t>(room, settings_.max_strlen - 1);
  if (text.size() <= longest) return text;
  lose_(node.site, Loss::string_cut);
  std::string mark = settings_.cut_mark.substr(0, room);
  text.resize(std::min(longest, room - mark.size()));
  return text + mark;
}

const std::string& UserBuiltins::format(const Node& call, Operands operands,
                                        Destination& destination) {
  auto [found, is_new] = formats_.try_emplace(&call);
  ParsedCall& parsed = found->second;
  if (is_new) {
    parsed.format = parse_format(operands[0].bytes());
    for (const Node& argument : std::span(call.operands).subspan(1)) {
      parsed.types.push_back(argument.type);
    }
  }
  text_.clear();
  printer_.renderer().append_formatted(text_, parsed.format, parsed.types, operands.subspan(1),
                                       destination);
  return text_;
}

// Each call keeps the pattern that it used last, since nearly every pattern is a constant.
const Regex& UserBuiltins::regex(const Node& call, const Value& pattern) {
  auto& [text, compiled] = regexes_[&call];
  if (!compiled || text != pattern.bytes()) {
    try {
      compiled = std::make_unique<Regex>(pattern.bytes());
    } catch (const Error& error) {
      throw Error(call.span, escaped(error.what()));
    }
    text = pattern.bytes();
  }
  return *compiled;
}

void UserBuiltins::run_command(const Node& call, Operands operands) {
  ShellCommand command;
  const std::string& line = format(call, operands, command);
  printer_.sink().flush();
  command.run(line, [&](std::string_view output) {
    printer_.text("syscall", output);
    return !printer_.sink().closed();
  });
}

void UserBuiltins::print_file(const Node& call, Operands operands) {
  Destination verbatim(Escaping::none);
  std::string path = format(call, operands, verbatim);
  // The path may come from a traced process and name a FIFO. O_NONBLOCK keeps that from stalling
  // the run.
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  uint64_t limit = settings_.max_cat_bytes;
  std::string content;
  ssize_t got = file ? 1 : -1;
  for (char block[16384]; got > 0 && content.size() <= limit;) {
    got = read(file.get(), block, sizeof block);
    if (got > 0) content.append(block, got);
  }
  if (got < 0) {
    std::string cause = std::strerror(errno);
    printer_.message(Severity::error, call.span,
                     fmt::format("failed to open file '{}': {}", escaped(path), cause));
    return;
  }
  if (content.size() > limit) {
    content.resize(limit);
    lose_(call.site, Loss::file_cut);
  }
  printer_.text("cat", escaped(content, Escaping::lines));
}

void UserBuiltins::print_joined(const Node& call, Operands operands) {
  const Value::List& words = operands[0].parts();
  std::string separator = printer_.renderer().text(call.operands[3].type, operands[3]);
  std::string line;
  for (size_t i = 0; i < std::min<uint64_t>(operands[1].bits(), words.size()); ++i) {
    if (i > 0) line += separator;
    printer_.renderer().append(line, call.operands[0].type.elements()[i], words[i]);
  }
  if (operands[2].bits() != 0) {
    line += separator + settings_.cut_mark;
    lose_(call.site, Loss::join_cut);
  }
  printer_.text("join", line + '\n');
}

Value UserBuiltins::call(Builtin builtin, const Node& node, Operands operands) {
  Destination terminal(Escaping::terminal);
  switch (builtin) {
    case Builtin::printf: {
      const std::string& text = format(node, operands, terminal);
      printer_.formatted(text, std::span(node.operands).subspan(1), operands.subspan(1));
      break;
    }
    case Builtin::row:
      printer_.row(format(node, operands, terminal), operands.back().parts(),
                   std::span(node.operands).subspan(1), operands.subspan(1));
      break;
    case Builtin::table:
      if (!print_table(printer_, node, operands)) lose_(node.site, Loss::total_too_large);
      break;
    case Builtin::errorf:
      printer_.message(Severity::error, node.span, format(node, operands, terminal));
      break;
    case Builtin::warnf:
      printer_.message(Severity::warning, node.span, format(node, operands, terminal));
      break;
    case Builtin::cat:
      print_file(node, operands);
      break;
    case Builtin::system:
      run_command(node, operands);
      break;
    case Builtin::usage:
      throw UsageError(format(node, operands, terminal));
    case Builtin::print:
      printer_.value(node.operands[0].type, operands[0]);
      break;
    case Builtin::time:
      printer_.text("time", wall_time(printer_.renderer().text(node.operands[0].type, operands[0]),
                                      now(CLOCK_REALTIME), CLOCK_REALTIME));
      break;
    case Builtin::join:
      print_joined(node, operands);
      break;
    case Builtin::percentile: {
      const Percentile found = percentile(node.operands[0].type.aggregation(), operands[0].words(),
                                          operands[1].number());
      if (found.is_outside) lose_(node.site, Loss::percentile_outside);
      return found.value;
    }
    case Builtin::buckets:
      return bucket_list(node.operands[0].type.aggregation(), operands[0].words());
    case Builtin::tracepoints:
      return list_of(kernel_.tracepoints(operands[0].bytes()));
    case Builtin::counters:
      return list_of(kernel_.counters());
    case Builtin::tracepoint_format:
      return kernel_.tracepoint_format(operands[0].bytes()).value_or("");
    case Builtin::goroutines: {
      Value::List all;
      for (const Value& pid : operands.subspan(1)) {
        std::ranges::move(parked_goroutines(pid.bits(), operands[0]), std::back_inserter(all));
      }
      return all;
    }
    case Builtin::regex_match:
      return uint64_t{regex(node, operands[1]).search(operands[0].bytes()).has_value()};
    case Builtin::regex_group: {
      const auto groups = regex(node, operands[1]).search(operands[0].bytes());
      const uint64_t number = operands[2].bits();
      return fit(node, groups && number < groups->size() ? (*groups)[number] : "");
    }
    case Builtin::regex_replace:
      return fit(node, regex(node, operands[1]).replace(operands[0].bytes(), operands[2].bytes()));
    case Builtin::notice:
      printer_.notify(node, operands);
      break;
    case Builtin::process_of:
    case Builtin::watch_returns:
    case COMMON_BUILTINS:
    case KERNEL_BUILTINS:
      throw Error(node.span, "internal error: the evaluator must not pass this builtin on");
  }
  return {};
}

}  // namespace corescope
