// Socket addresses, messages and options.
#include <arpa/inet.h>

#include <algorithm>

#include "system/calls/argument.h"

namespace corescope::calls {
namespace {

void write_internet_address(Writer& writer, int family, std::string_view bytes) {
  char text[INET6_ADDRSTRLEN] = "";
  const uint16_t port = ntohs(number_at<uint16_t>(bytes, 2));
  inet_ntop(family, &bytes[family == AF_INET ? 4 : 8], text, sizeof text);
  if (family == AF_INET) {
    return writer.print(R"(, sin_port=htons({}), sin_addr=inet_addr("{}"))", port, text);
  }
  writer.print(R"(, sin6_port=htons({}), sin6_flowinfo=htonl({}), )", port,
               ntohl(number_at<uint32_t>(bytes, 4)));
  writer.print(R"(inet_pton(AF_INET6, "{}", &sin6_addr), sin6_scope_id={})", text,
               number_at<uint32_t>(bytes, 24));
}

void write_socket_address(Writer& writer, uint64_t address, uint32_t length) {
  if (length < 2) return writer.address(address);
  const std::string_view bytes = writer.bytes_or_address(address, 2).substr(0, length);
  if (bytes.empty()) return;
  const auto family = number_at<uint16_t>(bytes, 0);
  const std::string_view rest = bytes.substr(2);
  writer.out += "{sa_family=";
  writer.flags("address_family", family);
  if ((family == AF_INET && bytes.size() >= 8) || (family == AF_INET6 && bytes.size() >= 24)) {
    write_internet_address(writer, family, bytes);
  } else if (family == AF_NETLINK && bytes.size() >= 12) {
    writer.print(", nl_pid={}, nl_groups={:08x}", number_at<uint32_t>(bytes, 4),
                 number_at<uint32_t>(bytes, 8));
  } else if (family == AF_UNIX && !rest.empty()) {
    const bool is_abstract = rest[0] == '\0';
    writer.out += is_abstract ? ", sun_path=@" : ", sun_path=";
    writer.quoted(is_abstract ? rest.substr(1) : rest.substr(0, rest.find('\0')));
  } else if (!rest.empty()) {
    writer.out += ", sa_data=";
    writer.quoted(rest);
  }
  writer.out += '}';
}

uint32_t length_at(const Writer& writer, When when, uint64_t address) {
  return number_at<uint32_t>(writer.capture.memory(when, address), 0);
}

// The next argument points to the room on the way in, and to the full length on the way out.
uint32_t returned_length(const Writer& writer) {
  return std::min(length_at(writer, When::entry, writer.value(1)),
                  length_at(writer, When::exit, writer.value(1)));
}

void write_change(Writer& writer, uint32_t before, uint32_t after) {
  before == after ? writer.print("{}", before) : writer.print("{} => {}", before, after);
}

void write_length(Writer& writer) {
  const std::string_view before = writer.bytes_or_address(4);
  if (before.empty()) return;
  const std::string_view after = writer.capture.memory(When::exit, writer.value(), 4);
  writer.out += '[';
  write_change(writer, number_at<uint32_t>(before, 0),
               number_at<uint32_t>(after.empty() ? before : after, 0));
  writer.out += ']';
}

void write_message(Writer& writer) {
  const std::string_view header = writer.bytes_or_address(56);
  if (header.empty()) return;
  const std::string_view given = writer.capture.memory(When::entry, writer.value(), 56);
  const auto name_length = number_at<uint32_t>(header, 8);
  const auto name_room = number_at<uint32_t>(given.empty() ? header : given, 8);
  const auto vectors = number_at<uint64_t>(header, 24);
  const auto control_length = number_at<uint64_t>(header, 40);
  writer.out += "{msg_name=";
  write_socket_address(writer, number_at<uint64_t>(header, 0), std::min(name_room, name_length));
  writer.out += ", msg_namelen=";
  write_change(writer, name_room, name_length);
  writer.out += ", msg_iov=";
  write_vectors(writer, number_at<uint64_t>(header, 16), vectors,
                writer.when == When::entry ? UINT64_MAX : writer.call.result);
  writer.print(", msg_iovlen={}", vectors);
  if (control_length != 0) writer.print(", msg_control={:#x}", number_at<uint64_t>(header, 32));
  writer.print(", msg_controllen={}, msg_flags=", control_length);
  writer.flags("message", number_at<uint32_t>(header, 48));
  writer.out += '}';
}

void write_protocol(Writer& writer) {
  const auto family = static_cast<int>(writer.capture.word(0));
  const auto protocol = static_cast<uint32_t>(writer.value());
  if (family == AF_INET || family == AF_INET6) return writer.flags("ip_protocol", protocol);
  if (family == AF_NETLINK) return writer.flags("netlink_protocol", protocol);
  writer.print("{}", protocol);
}

void write_option_name(Writer& writer) {
  const auto option = static_cast<uint32_t>(writer.value());
  switch (static_cast<int>(writer.value(-1))) {
    case SOL_SOCKET:
      return writer.flags("socket_option", option);
    case IPPROTO_TCP:
      return writer.flags("tcp_option", option);
    case IPPROTO_IP:
      return writer.flags("ip_option", option);
    case IPPROTO_IPV6:
      return writer.flags("ipv6_option", option);
    default:
      writer.print("{}", option);
  }
}

void write_option_value(Writer& writer, uint32_t length) {
  if (length == 0) return writer.address(writer.value());
  if (length != sizeof(int)) return writer.buffer(writer.value(), length);
  const std::string_view bytes = writer.bytes_or_address(length);
  if (!bytes.empty()) writer.print("[{}]", number_at<int>(bytes, 0));
}

// A struct msghdr is loaded, which gives the address, its length, the vectors and their count.
std::vector<Step> message_steps(When when) {
  constexpr int name = word::loaded;
  constexpr int vectors = word::loaded + 2;
  return {{when, Action::load, 56},
          {when, Action::bytes, 1, name + 1, name},
          {when, Action::bytes, 16, vectors + 1, vectors},
          {when, Action::vectors, 16, vectors + 1, vectors}};
}

}  // namespace

std::vector<ArgumentKind> socket_kinds() {
  const std::vector<Step> given = {{When::entry, Action::bytes, 1, word::next}};
  const std::vector<Step> returned = {{When::exit, Action::load, 4, word::one, word::next},
                                      {When::exit, Action::bytes, 1, word::loaded}};
  std::vector<Step> received = message_steps(When::exit);
  received.push_back(struct_of(56));
  return {
      {"sockaddr",
       [](Writer& writer) { write_socket_address(writer, writer.value(), writer.value(1)); },
       given},
      {"returned_sockaddr",
       [](Writer& writer) {
         write_socket_address(writer, writer.value(), returned_length(writer));
       },
       returned},
      {"option", [](Writer& writer) { write_option_value(writer, writer.value(1)); }, given},
      {"returned_option",
       [](Writer& writer) { write_option_value(writer, returned_length(writer)); }, returned},
      {"length*", write_length, {struct_of(4)}},
      {"sent_msghdr", write_message, message_steps(When::entry)},
      {"received_msghdr", write_message, received},
      {"protocol", write_protocol},
      {"option_name", write_option_name},
  };
}

}  // namespace corescope::calls
