// The builtins, as user space runs them.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>

#include "frontend/types/aggregation.h"
#include "runtime/evaluate/interpreter.h"
#include "runtime/evaluate/shell.h"
#include "runtime/output/names.h"
#include "runtime/output/table.h"
#include "system/base/clock.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

std::string_view clamped(std::string_view text, const Value& start, const Value& length) {
  return text.substr(std::min<uint64_t>(start.bits(), text.size()), length.bits());
}

Value list_of(const std::vector<std::string>& names) {
  return Value::List(names.begin(), names.end());
}

// Estimates a percentile from a histogram. It finds the bucket that holds the sample of the wanted
// rank, and assumes that the bucket's samples are spread evenly. For example, the second of four
// samples in [8, 16) is estimated as 11.
uint64_t percentile(const Aggregation& histogram, const Words& cells, double percent) {
  uint64_t samples = histogram.number(cells);
  if (samples == 0) return 0;
  // In floating point, 99.9% of 1000 is 999.0000000000001, which would round up to rank 1000. The
  // tiny factor keeps it at 999.
  double wanted = std::ceil(percent * static_cast<double>(samples) / 100 * (1 - 1e-15));
  uint64_t rank = wanted >= 1 ? std::min<double>(wanted, static_cast<double>(samples)) : 1;
  rank = std::min(rank, samples);
  uint32_t index = 0;
  for (; rank > cells[index]; ++index) rank -= cells[index];
  auto [low, high] = histogram.bounds(index);
  if (!low) return *high - 1;
  if (!high) return *low;
  return *low + (*high - *low) * (2 * __int128{rank} - 1) / (2 * __int128{cells[index]});
}

Value bucket_list(const Aggregation& histogram, const Words& cells) {
  auto narrow = [](__int128 bound) -> uint64_t { return std::min<__int128>(bound, INT64_MAX); };
  Value::List rows;
  auto [first, end] = histogram.used_buckets(cells);
  for (uint32_t i = first; i < end; ++i) {
    auto [low, high] = histogram.bounds(i);
    rows.emplace_back(
        Value::List{narrow(low.value_or(INT64_MIN)), narrow(high.value_or(INT64_MAX)), cells[i]});
  }
  return rows;
}

}  // namespace

// Makes `text` fit the string type of `node`. Text that is too long is cut, marked and counted as a
// loss, as it would be in the kernel.
Value Interpreter::fit(const Node& node, std::string text) {
  size_t room = std::max(node.type.size, 1U) - 1;
  size_t longest =
      node.calls(Builtin::concat) ? room : std::min(room, program_.settings.max_strlen - 1);
  if (text.size() <= longest) return text;
  host_.lose(node.site, Loss::string_cut);
  std::string mark = program_.settings.cut_mark.substr(0, room);
  text.resize(std::min(longest, room - mark.size()));
  return text + mark;
}

const std::string& Interpreter::format(const Node& call, Operands operands,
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
const Regex& Interpreter::regex(const Node& call, const Value& pattern) {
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

void Interpreter::run_command(const Node& call, Operands operands) {
  ShellCommand command;
  const std::string& line = format(call, operands, command);
  printer_.sink().flush();
  command.run(line, [&](std::string_view output) {
    printer_.text("syscall", output);
    return !printer_.sink().closed();
  });
}

void Interpreter::print_file(const Node& call, Operands operands) {
  Destination verbatim(Escaping::none);
  std::string path = format(call, operands, verbatim);
  // The path may come from a traced process and name a FIFO. O_NONBLOCK keeps that from stalling
  // the run.
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  uint64_t limit = program_.settings.max_cat_bytes;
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
    host_.lose(call.site, Loss::file_cut);
  }
  printer_.text("cat", escaped(content, Escaping::lines));
}

void Interpreter::print_joined(const Node& call, Operands operands) {
  const Value::List& words = operands[0].parts();
  std::string separator = printer_.renderer().text(call.operands[3].type, operands[3]);
  std::string line;
  for (size_t i = 0; i < std::min<uint64_t>(operands[1].bits(), words.size()); ++i) {
    if (i > 0) line += separator;
    printer_.renderer().append(line, call.operands[0].type.elements()[i], words[i]);
  }
  if (operands[2].bits() != 0) {
    line += separator + program_.settings.cut_mark;
    host_.lose(call.site, Loss::join_cut);
  }
  printer_.text("join", line + '\n');
}

Value Interpreter::compute(const op::Call& call, const Node& node, Operands operands) {
  Destination terminal(Escaping::terminal);
  switch (call.builtin) {
    case Builtin::pid:
      return uint64_t{host_.pid()};
    case Builtin::tid:
      return uint64_t{host_.tid()};
    case Builtin::uid:
      return uint64_t{getuid()};
    case Builtin::gid:
      return uint64_t{getgid()};
    case Builtin::cpu:
      return uint64_t{host_.cpu()};
    case Builtin::comm:
      return host_.comm();
    case Builtin::rand:
      if (!random_) random_.emplace(std::random_device()());
      return uint64_t{(*random_)()};
    case Builtin::clock:
      return host_.clock(static_cast<int>(operands[0].bits()));
    case Builtin::elapsed:
    case Builtin::firing_time:
      return host_.elapsed();
    case Builtin::unlikely:
      return operands[0];
    case Builtin::exit:
      host_.request_exit(static_cast<int>(operands[0].bits() & 0xff));
      break;
    case Builtin::lose:
      host_.lose(node.site, static_cast<Loss>(operands[0].bits()));
      break;
    case Builtin::script_loss:
      host_.count_script_loss(operands[0].bits(), operands[1].bits());
      break;
    case Builtin::concat:
      return fit(node, operands[0].bytes() + operands[1].bytes());
    case Builtin::substring:
      return std::string(clamped(operands[0].bytes(), operands[1], operands[2]));
    case Builtin::bytes_of: {
      std::string& bytes = std::get<std::string>(operands[0].data);
      const Type& from = node.operands[0].type;
      if (from.is(Kind::string)) bytes.resize(std::max<size_t>(bytes.size(), from.size));
      return bytes.substr(0, std::min<uint64_t>(operands[1].bits(), node.type.size));
    }
    case Builtin::context_string: {
      std::string_view text = clamped(host_.context(), operands[0], operands[1]);
      return fit(node, std::string(text.substr(0, text.find('\0'))));
    }
    case Builtin::context_buffer: {
      std::string_view bytes = clamped(host_.context(), operands[0], operands[1]);
      if (bytes.size() > node.type.size) host_.lose(node.site, Loss::string_cut);
      return std::string(bytes.substr(0, node.type.size));
    }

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
      print_table(printer_, node, operands);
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
    case Builtin::percentile:
      return percentile(node.operands[0].type.aggregation(), operands[0].words(),
                        operands[1].number());
    case Builtin::buckets:
      return bucket_list(node.operands[0].type.aggregation(), operands[0].words());
    case Builtin::tracepoints:
      return list_of(kernel_.tracepoints(operands[0].bytes()));
    case Builtin::counters:
      return list_of(kernel_.counters());
    case Builtin::tracepoint_format:
      return kernel_.tracepoint_format(operands[0].bytes()).value_or("");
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
      printer_.notice(node, operands);
      break;
    case Builtin::process_of:
      return uint64_t{host_.process_of(operands[0].bits())};
    case KERNEL_BUILTINS:
      throw Error(node.span, "internal error: only the kernel can run this builtin");
  }
  return {};
}

}  // namespace corescope
