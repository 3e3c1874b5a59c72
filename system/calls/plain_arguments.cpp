// Numbers, strings, buffers and times.
#include <algorithm>
#include <utility>

#include "system/calls/argument.h"

namespace corescope::calls {
namespace {

void write_path(Writer& writer) {
  const std::string_view bytes = writer.bytes_or_address(1);
  if (!bytes.empty()) writer.string(bytes);
}

// A buffer that the call has filled holds as many bytes as its result says.
void write_filled(Writer& writer) {
  if (!writer.has_succeeded()) return writer.address(writer.value());
  writer.buffer(writer.value(), std::min<uint64_t>(writer.call.result, writer.value(1)));
}

void write_random(Writer& writer) {
  const std::string_view bytes = writer.bytes_or_address(1);
  if (bytes.empty()) return;
  writer.out += '"';
  for (const char byte : bytes) writer.print("\\x{:02x}", static_cast<uint8_t>(byte));
  writer.out += std::cmp_less(bytes.size(), writer.call.result) ? "\"..." : "\"";
}

void write_iovec(Writer& writer) {
  const uint64_t total = writer.when == When::entry ? UINT64_MAX : writer.call.result;
  write_vectors(writer, writer.value(), static_cast<uint32_t>(writer.value(1)), total);
}

template <typename Number>
void write_number(Writer& writer) {
  writer.print("{}", static_cast<Number>(writer.value()));
}

template <typename Number>
void write_pointed_number(Writer& writer) {
  const std::string_view bytes = writer.bytes_or_address(sizeof(Number));
  if (!bytes.empty()) writer.print("[{}]", number_at<Number>(bytes, 0));
}

void write_hex(Writer& writer) {
  writer.value() == 0 ? writer.print("0") : writer.print("{:#x}", writer.value());
}

}  // namespace

void write_vectors(Writer& writer, uint64_t address, uint64_t count, uint64_t total) {
  writer.array(address, count, 16, [&](std::string_view vector) {
    const auto length = number_at<uint64_t>(vector, 8);
    writer.out += "{iov_base=";
    writer.buffer(number_at<uint64_t>(vector, 0), std::min(length, total));
    writer.print(", iov_len={}}}", length);
    total -= std::min(length, total);
  });
}

std::vector<ArgumentKind> plain_kinds() {
  return {
      {"int", write_number<int32_t>},
      {"uint", write_number<uint32_t>},
      {"long", write_number<int64_t>},
      {"size", write_number<uint64_t>},
      {"hex", write_hex},
      {"pointer", [](Writer& writer) { writer.address(writer.value()); }},
      {"unused", [](Writer&) {}},
      {"long*", write_pointed_number<int64_t>, {struct_of(8)}},
      {"path", write_path, {{When::entry, Action::text}}},
      {"data",
       [](Writer& writer) { writer.buffer(writer.value(), writer.value(1)); },
       {{When::entry, Action::data, 1, word::next}}},
      {"filled", write_filled, {{When::exit, Action::data, 1, word::result}}},
      {"random", write_random, {{When::exit, Action::data, 1, word::result}}},
      {"iovec",
       write_iovec,
       {{When::entry, Action::bytes, 16, word::next},
        {When::entry, Action::vectors, 16, word::next}}},
      {"timespec",
       [](Writer& writer) { writer.time(writer.bytes_or_address(16)); },
       {struct_of(16)}},
      {"timeval",
       [](Writer& writer) { writer.time(writer.bytes_or_address(16), "usec"); },
       {struct_of(16)}},
  };
}

}  // namespace corescope::calls
