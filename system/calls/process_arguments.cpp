// Starting and waiting for processes, signals, futexes and limits.
#include <algorithm>
#include <bit>
#include <utility>

#include "system/base/text.h"
#include "system/calls/argument.h"

namespace corescope::calls {
namespace {

// A successful exec has replaced the memory that could not be read at its entry. The new program's
// stack has the same strings, and a probe puts their places into the loaded words.
constexpr int new_path = word::loaded;
constexpr int new_arguments = word::loaded + 1;
constexpr int new_arguments_length = word::loaded + 2;

void write_program(Writer& writer) {
  std::string_view path = writer.capture.memory(When::entry, writer.value());
  if (path.empty()) path = writer.capture.memory(When::exit, writer.capture.word(new_path));
  path.empty() ? writer.address(writer.value()) : writer.string(path);
}

// The argument that is so many places from the end in the new program. The start of the list may
// differ, because a script gets its interpreter there.
std::optional<std::string> new_argument(const Capture& capture, size_t from_end, bool is_first) {
  const std::string_view all = capture.memory(When::exit, capture.word(new_arguments));
  if (all.empty() || all.size() != capture.word(new_arguments_length)) return std::nullopt;
  const std::vector<std::string> words = split(all.substr(0, all.size() - 1), '\0');
  if (from_end > words.size() || (is_first && from_end != words.size())) return std::nullopt;
  return words[words.size() - from_end] + '\0';
}

void write_arguments(Writer& writer) {
  constexpr size_t most = 32;
  const auto argument = [&](size_t i) {
    return writer.capture.text(When::entry, writer.value() + 8 * i);
  };
  size_t count = 0;
  while (count <= most && argument(count) != "") ++count;
  const bool has_end = count <= most;
  if (!has_end && !argument(0)) return writer.address(writer.value());
  writer.out += '[';
  for (size_t i = 0; i < std::min(count, most); ++i) {
    std::optional<std::string> text(argument(i));
    if (!text && has_end) text = new_argument(writer.capture, count - i, i == 0);
    if (!text && !has_end) break;
    if (i > 0) writer.out += ", ";
    if (!text) {
      writer.out += "???";
      continue;
    }
    const size_t length = std::min(text->find('\0'), text->size());
    writer.quoted(text->substr(0, std::min<uint64_t>(length, writer.shown_bytes())),
                  length > writer.shown_bytes() || length == text->size());
  }
  writer.out += has_end ? "]" : ", ...]";
}

void write_environment(Writer& writer) {
  writer.address(writer.value());
  const uint64_t counted = writer.capture.word(word::counted);
  if (counted != 0) writer.print(" /* {} var{} */", counted - 1, counted == 2 ? "" : "s");
}

constexpr uint64_t sets_tls = 0x80000;
constexpr uint64_t sets_parent_tid = 0x100000;
constexpr uint64_t uses_child_tid = 0x1200000;

// This writes all of clone's arguments, by name, since their order depends on the processor.
void write_clone(Writer& writer) {
  const uint64_t flags = writer.value() & ~uint64_t{0xff};
  const uint64_t signal = writer.value() & 0xff;
  writer.out += "child_stack=";
  writer.address(writer.value(1));
  writer.out += ", flags=";
  if (flags != 0 || signal == 0) writer.flags("clone", flags);
  if (flags != 0 && signal != 0) writer.out += '|';
  if (signal != 0) writer.signal(signal);
  if ((flags & sets_parent_tid) != 0) writer.print(", parent_tid={:#x}", writer.value(2));
  if ((flags & sets_tls) != 0) writer.print(", tls={:#x}", writer.value(writer.is_arm64() ? 3 : 4));
  if ((flags & uses_child_tid) != 0) {
    writer.print(", child_tidptr={:#x}", writer.value(writer.is_arm64() ? 4 : 3));
  }
}

void write_clone_arguments(Writer& writer) {
  const std::string_view bytes = writer.bytes_or_address(64);
  if (bytes.empty()) return;
  const auto field = [&](size_t index) { return number_at<uint64_t>(bytes, 8 * index); };
  writer.out += "{flags=";
  writer.flags("clone", field(0));
  if ((field(0) & uses_child_tid) != 0) writer.print(", child_tid={:#x}", field(2));
  if ((field(0) & sets_parent_tid) != 0) writer.print(", parent_tid={:#x}", field(3));
  writer.out += ", exit_signal=";
  writer.signal(field(4));
  writer.out += ", stack=";
  writer.address(field(5));
  field(6) == 0 ? writer.print(", stack_size=0") : writer.print(", stack_size={:#x}", field(6));
  if ((field(0) & sets_tls) != 0) writer.print(", tls={:#x}", field(7));
  writer.out += '}';
}

void write_status(Writer& writer) {
  if (writer.call.result == 0) return writer.address(writer.value());  // no child has changed
  const std::string_view bytes = writer.bytes_or_address(4);
  if (bytes.empty()) return;
  const auto status = number_at<uint32_t>(bytes, 0);
  if (status == 0xffff) return writer.print("[{{WIFCONTINUED(s)}}]");
  if ((status & 0x7f) == 0) {
    return writer.print("[{{WIFEXITED(s) && WEXITSTATUS(s) == {}}}]", status >> 8 & 0xff);
  }
  const bool is_stopped = (status & 0xff) == 0x7f;
  writer.out +=
      is_stopped ? "[{WIFSTOPPED(s) && WSTOPSIG(s) == " : "[{WIFSIGNALED(s) && WTERMSIG(s) == ";
  writer.signal(is_stopped ? status >> 8 & 0xff : status & 0x7f);
  writer.out += !is_stopped && (status & 0x80) != 0 ? " && WCOREDUMP(s)}]" : "}]";
}

// A set that has most signals is written as those that it lacks.
void write_signals(Writer& writer, uint64_t set) {
  const bool is_inverted = std::popcount(set) >= 64 * 2 / 3;
  writer.out += is_inverted ? "~[" : "[";
  for (uint64_t rest = is_inverted ? ~set : set; rest != 0;) {
    writer.signal(std::countr_zero(rest) + 1, "");
    rest &= rest - 1;
    if (rest != 0) writer.out += ' ';
  }
  writer.out += ']';
}

void write_signal_set(Writer& writer) {
  const std::string_view bytes = writer.bytes_or_address(8);
  if (!bytes.empty()) write_signals(writer, number_at<uint64_t>(bytes, 0));
}

void write_signal_action(Writer& writer) {
  constexpr uint32_t has_restorer = 0x4000000;
  const std::string_view action = writer.bytes_or_address(32);
  if (action.empty()) return;
  const auto handler = number_at<uint64_t>(action, 0);
  const auto flags = number_at<uint32_t>(action, 8);
  writer.out += "{sa_handler=";
  handler <= 1 ? writer.print("{}", handler == 0 ? "SIG_DFL" : "SIG_IGN") : writer.address(handler);
  writer.out += ", sa_mask=";
  write_signals(writer, number_at<uint64_t>(action, 24));
  writer.out += ", sa_flags=";
  writer.flags("sigaction", flags);
  if ((flags & has_restorer) != 0)
    writer.print(", sa_restorer={:#x}", number_at<uint64_t>(action, 16));
  writer.out += '}';
}

enum FutexCommand : uint16_t {
  futex_wait = 0,
  futex_wake = 1,
  futex_wait_bitset = 9,
  futex_wake_bitset = 10,
  futex_private = 128,
  futex_real_time = 256,
};

// This writes the command and all that follows it, since the command decides what that is.
void write_futex(Writer& writer) {
  const auto bits = static_cast<uint32_t>(writer.value());
  const uint32_t command = bits & ~(futex_private | futex_real_time);
  writer.flags("futex", command);
  if ((bits & futex_private) != 0) writer.out += "_PRIVATE";
  if ((bits & futex_real_time) != 0) writer.out += "|FUTEX_CLOCK_REALTIME";
  writer.print(", {}", static_cast<uint32_t>(writer.value(1)));
  if (command == futex_wait || command == futex_wait_bitset) {
    writer.out += ", ";
    writer.time(writer.bytes_or_address(writer.value(2), 16));
  }
  const auto last = static_cast<uint32_t>(writer.value(4));
  if (command == futex_wait_bitset || command == futex_wake_bitset) {
    last == UINT32_MAX ? writer.print(", FUTEX_BITSET_MATCH_ANY") : writer.print(", {:#x}", last);
  } else if (command != futex_wait && command != futex_wake) {
    writer.print(", {:#x}, {:#x}, {:#x}", writer.value(2), writer.value(3), last);
  }
}

std::vector<Step> futex_steps() {
  constexpr int timeout = 3;
  std::vector<Step> steps;
  for (const int command :
       {int{futex_wait}, int{futex_wait_bitset}, futex_wait_bitset | futex_real_time}) {
    for (const int scope : {0, int{futex_private}}) {
      steps.push_back({When::entry, Action::bytes, 16, word::one, timeout,
                       static_cast<uint16_t>(command | scope)});
    }
  }
  return steps;
}

void write_limits(Writer& writer) {
  const std::string_view bytes = writer.bytes_or_address(16);
  if (bytes.empty()) return;
  const auto limit = [&](size_t offset) -> std::string {
    const auto value = number_at<uint64_t>(bytes, offset);
    if (value == UINT64_MAX) return "RLIM64_INFINITY";
    return value > 1024 && value % 1024 == 0 ? fmt::format("{}*1024", value / 1024)
                                             : std::to_string(value);
  };
  writer.print("{{rlim_cur={}, rlim_max={}}}", limit(0), limit(8));
}

void write_system_name(Writer& writer) {
  constexpr size_t field = 65;
  const std::string_view bytes = writer.bytes_or_address(2 * field);
  if (bytes.empty()) return;
  writer.out += "{sysname=";
  writer.string(bytes.substr(0, field));
  writer.out += ", nodename=";
  writer.string(bytes.substr(field));
  writer.out += ", ...}";
}

}  // namespace

std::vector<ArgumentKind> process_kinds() {
  return {
      {"program",
       write_program,
       {{When::entry, Action::text}, {When::after_exec, Action::text, 1, word::one, new_path}}},
      {"argv",
       write_arguments,
       {{When::entry, Action::texts, 8},
        {When::after_exec, Action::bytes, 1, new_arguments_length, new_arguments}}},
      {"envp", write_environment, {{When::entry, Action::count, 8}}},
      {"clone_arguments", write_clone},
      {"clone_args", write_clone_arguments, {struct_of(64)}},
      {"status", write_status, {struct_of(4)}},
      {"signal", [](Writer& writer) { writer.signal(static_cast<uint32_t>(writer.value())); }},
      {"sigset", write_signal_set, {struct_of(8)}},
      {"struct_sigaction", write_signal_action, {struct_of(32)}},
      {"futex_arguments", write_futex, futex_steps()},
      {"rlimit", write_limits, {struct_of(16)}},
      {"utsname", write_system_name, {struct_of(130)}},
  };
}

}  // namespace corescope::calls
