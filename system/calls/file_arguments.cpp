// Descriptors, the facts of a file, and waiting for descriptors. Offsets in structs and the numbers
// of commands are those of the kernel's uapi headers.
#include <algorithm>
#include <utility>

#include "system/calls/argument.h"

namespace corescope::calls {
namespace {

enum FileCommand : uint16_t {
  duplicate = 0,
  get_descriptor_flags,
  set_descriptor_flags,
  get_flags,
  set_flags,
  get_lock,
  set_lock,
  wait_for_lock,
  get_owner = 9,
  set_open_file_lock = 37,
  wait_for_open_file_lock,
  duplicate_close_on_exec = 1030,
  get_pipe_size = 1032,
  get_seals = 1034,
};

enum DeviceCommand : uint16_t {
  get_window_size = 0x5413,
  get_unread_bytes = 0x541b,
  set_nonblocking = 0x5421,
  keep_on_exec = 0x5450,
  close_on_exec,
};

void write_descriptor(Writer& writer) {
  writer.descriptor(static_cast<int>(writer.value()), writer.when);
}

void write_folder(Writer& writer) {
  constexpr int working_folder = -100;
  if (static_cast<int>(writer.value()) != working_folder) return write_descriptor(writer);
  writer.out += "AT_FDCWD";
  writer.descriptor_path(working_folder, When::entry);
}

void write_pair(Writer& writer) {
  writer.array(writer.value(), 2, 4,
               [&](std::string_view fd) { writer.descriptor(number_at<int>(fd, 0), When::exit); });
}

void write_mode(Writer& writer) { writer.print("0{:02o}", static_cast<uint16_t>(writer.value())); }

void write_creation_mode(Writer& writer) {
  constexpr uint64_t creates = 0x400040;  // O_CREAT, or O_TMPFILE's own bit
  if ((writer.value(-1) & creates) != 0) write_mode(writer);
}

void write_type_and_mode(Writer& writer, uint32_t mode) {
  writer.flags("file_type", mode & ~0777U);
  writer.print("|0{:02o}", mode & 0777);
}

void write_stat(Writer& writer) {
  const std::string_view stat = writer.bytes_or_address(56);
  if (stat.empty()) return;
  const auto mode = number_at<uint32_t>(stat, writer.is_arm64() ? 16 : 24);
  writer.out += "{st_mode=";
  write_type_and_mode(writer, mode);
  const bool is_device = (mode & 0xb000) == 0x2000;  // S_IFCHR or S_IFBLK
  if (!is_device) return writer.print(", st_size={}, ...}}", number_at<int64_t>(stat, 48));
  const auto device = number_at<uint32_t>(stat, writer.is_arm64() ? 32 : 40);
  const auto hex = [](uint32_t part) { return part == 0 ? "0" : fmt::format("{:#x}", part); };
  writer.print(", st_rdev=makedev({}, {}), ...}}", hex(device >> 8 & 0xfff),
               hex((device & 0xff) | (device >> 12 & 0xfff00)));
}

void write_statx(Writer& writer) {
  const std::string_view stat = writer.bytes_or_address(48);
  if (stat.empty()) return;
  writer.out += "{stx_mask=";
  writer.flags("statx", number_at<uint32_t>(stat, 0));
  writer.out += ", stx_attributes=";
  writer.flags("statx_attributes", number_at<uint64_t>(stat, 8));
  writer.out += ", stx_mode=";
  write_type_and_mode(writer, number_at<uint16_t>(stat, 28));
  writer.print(", stx_size={}, ...}}", number_at<uint64_t>(stat, 40));
}

void write_lock(Writer& writer, When when) {
  writer.when = when;
  const std::string_view lock = writer.bytes_or_address(28);
  if (lock.empty()) return;
  writer.out += "{l_type=";
  writer.flags("lock_type", number_at<uint16_t>(lock, 0));
  writer.out += ", l_whence=";
  writer.flags("seek", number_at<uint16_t>(lock, 2));
  writer.print(", l_start={}, l_len={}", number_at<int64_t>(lock, 8), number_at<int64_t>(lock, 16));
  if (when == When::exit) writer.print(", l_pid={}", number_at<int>(lock, 24));
  writer.out += '}';
}

void write_fcntl_argument(Writer& writer) {
  switch (static_cast<uint32_t>(writer.value(-1))) {
    case get_descriptor_flags:
    case get_flags:
    case get_owner:
    case get_pipe_size:
    case get_seals:
      return;
    case set_descriptor_flags:
      return writer.flags("descriptor", static_cast<uint32_t>(writer.value()));
    case set_flags:
      return writer.flags("open", static_cast<uint32_t>(writer.value()));
    case get_lock:
      return write_lock(writer, When::exit);
    case set_lock:
    case wait_for_lock:
    case set_open_file_lock:
    case wait_for_open_file_lock:
      return write_lock(writer, When::entry);
    default:
      writer.print("{}", static_cast<int64_t>(writer.value()));
  }
}

void write_fcntl_result(Writer& writer) {
  const auto command = static_cast<uint32_t>(writer.capture.word(1));
  const bool is_flags = command == get_flags || command == get_descriptor_flags;
  if (!is_flags || (command == get_descriptor_flags && writer.value() == 0)) {
    return write_descriptor(writer);  // which has a path only if the command has made one
  }
  writer.value() == 0 ? writer.print("0 (flags ") : writer.print("{:#x} (flags ", writer.value());
  writer.flags(command == get_flags ? "open" : "descriptor", writer.value());
  writer.out += ')';
}

void write_ioctl_argument(Writer& writer) {
  const auto command = static_cast<uint32_t>(writer.value(-1));
  if (command == close_on_exec || command == keep_on_exec) return;
  if (command != set_nonblocking) writer.when = When::exit;
  const bool is_number = command == set_nonblocking || command == get_unread_bytes;
  if (!is_number && command != get_window_size) return writer.address(writer.value());
  const std::string_view bytes = writer.bytes_or_address(4);
  if (bytes.empty()) return;
  if (is_number) return writer.print("[{}]", number_at<int>(bytes, 0));
  writer.print("{{ws_row={}, ws_col={}, ws_xpixel={}, ws_ypixel={}}}",
               number_at<uint16_t>(bytes, 0), number_at<uint16_t>(bytes, 2),
               number_at<uint16_t>(bytes, 4), number_at<uint16_t>(bytes, 6));
}

void write_polled(Writer& writer) {
  writer.array(writer.value(), static_cast<uint32_t>(writer.value(1)), 8,
               [&](std::string_view one) {
                 writer.out += "{fd=";
                 writer.descriptor(number_at<int>(one, 0), When::entry);
                 if (number_at<int>(one, 0) >= 0) {
                   writer.out += ", events=";
                   writer.flags("poll", number_at<uint16_t>(one, 4));
                 }
                 writer.out += '}';
               });
}

void write_poll_result(Writer& writer) {
  if (writer.value() == 0) return writer.print("0 (Timeout)");
  const std::string_view all = writer.capture.memory(When::exit, writer.capture.word(0));
  writer.print("{} ([", writer.value());
  uint64_t shown = 0;
  for (size_t at = 0; at + 8 <= all.size(); at += 8) {
    const auto events = number_at<uint16_t>(all, at + 6);
    if (events == 0) continue;
    writer.print("{}{{fd={}, revents=", shown++ > 0 ? ", " : "", number_at<int>(all, at));
    writer.flags("poll", events);
    writer.out += '}';
  }
  if (shown < writer.value()) writer.out += shown > 0 ? ", ..." : "...";
  writer.out += "])";
}

// The descriptors in a set of select, up to the first argument.
std::string descriptors_in(const Writer& writer, std::string_view set) {
  const auto end = static_cast<uint32_t>(writer.capture.word(0));
  std::string text;
  for (size_t fd = 0; fd < std::min<size_t>(end, 8 * set.size()); ++fd) {
    if ((set[fd / 8] >> fd % 8 & 1) != 0) text += fmt::format("{}{}", text.empty() ? "" : " ", fd);
  }
  return end > 8 * set.size() ? text + " ..." : text;
}

void write_set(Writer& writer) {
  const std::string_view set = writer.bytes_or_address(1);
  if (!set.empty()) writer.print("[{}]", descriptors_in(writer, set));
}

void write_select_result(Writer& writer) {
  if (writer.value() == 0) return writer.print("0 (Timeout)");
  std::string ready;
  for (const auto& [index, name] : {std::pair(1, "in"), {2, "out"}, {3, "except"}}) {
    const std::string_view set = writer.capture.memory(When::exit, writer.capture.word(index));
    const std::string list = set.empty() ? "" : descriptors_in(writer, set);
    if (!list.empty()) ready += fmt::format("{}{} [{}]", ready.empty() ? "" : ", ", name, list);
  }
  ready.empty() ? writer.print("{}", writer.value())
                : writer.print("{} ({})", writer.value(), ready);
}

// x86-64 packs a struct epoll_event into 12 bytes.
size_t event_size(const Writer& writer) { return writer.is_arm64() ? 16 : 12; }

void write_event(Writer& writer, std::string_view event) {
  if (event.empty()) return;
  const size_t data = event_size(writer) - 8;
  writer.out += "{events=";
  writer.flags("epoll", number_at<uint32_t>(event, 0));
  writer.print(", data={{u32={}, u64={}}}}}", number_at<uint32_t>(event, data),
               number_at<uint64_t>(event, data));
}

// EPOLL_CTL_DEL ignores the event, so programs leave it uninitialised.
void write_watched_event(Writer& writer) {
  constexpr uint32_t remove = 2;
  if (static_cast<uint32_t>(writer.capture.word(1)) == remove)
    return writer.address(writer.value());
  write_event(writer, writer.bytes_or_address(event_size(writer)));
}

void write_events(Writer& writer) {
  if (!writer.has_succeeded()) return writer.address(writer.value());
  writer.array(writer.value(), writer.call.result, event_size(writer),
               [&](std::string_view event) { write_event(writer, event); });
}

Step on_command(uint16_t command, When when, Action action, int size = 1) {
  return {.when = when, .action = action, .size = size, .command = command};
}

}  // namespace

std::vector<ArgumentKind> file_kinds() {
  using enum When;
  return {
      {"fd", write_descriptor, {{entry, Action::descriptor}}},
      {"folder", write_folder, {{entry, Action::descriptor}}},
      {"fd_pair",
       write_pair,
       {{exit, Action::bytes, 8}, {exit, Action::descriptors, 4, word::two}}},
      {"mode", write_mode},
      {"creation_mode", write_creation_mode},
      {"stat", write_stat, {struct_of(56)}},
      {"struct_statx", write_statx, {struct_of(48)}},
      {"fcntl_argument",
       write_fcntl_argument,
       {on_command(get_lock, exit, Action::bytes, 28),
        on_command(set_lock, entry, Action::bytes, 28),
        on_command(wait_for_lock, entry, Action::bytes, 28),
        on_command(set_open_file_lock, entry, Action::bytes, 28),
        on_command(wait_for_open_file_lock, entry, Action::bytes, 28)}},
      {"fcntl_result",
       write_fcntl_result,
       {on_command(duplicate, exit, Action::descriptor),
        on_command(duplicate_close_on_exec, exit, Action::descriptor)}},
      {"ioctl_argument",
       write_ioctl_argument,
       {on_command(set_nonblocking, entry, Action::bytes, 4),
        on_command(get_unread_bytes, exit, Action::bytes, 4),
        on_command(get_window_size, exit, Action::bytes, 8)}},
      {"pollfds",
       write_polled,
       {{entry, Action::bytes, 8, word::next}, {entry, Action::descriptors, 8, word::next}}},
      {"poll_result", write_poll_result, {{exit, Action::bytes, 8, 1, 0}}},
      // A set has a bit for each descriptor. A program that has few may pass a short one.
      {"fd_set", write_set, {{entry, Action::bits, 1, 0}, {exit, Action::bits, 1, 0}}},
      {"select_result", write_select_result},
      {"epoll_event", write_watched_event, {struct_of(16)}},
      {"epoll_events", write_events, {{exit, Action::bytes, 16, word::result}}},
  };
}

}  // namespace corescope::calls
