#include "runtime/python/python.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <unordered_map>

#include "runtime/python/versions.h"
#include "system/base/byte_reader.h"

namespace corescope {
namespace {

// Python keeps a string as Latin-1, UCS-2 or UCS-4, whichever is the narrowest that fits.
std::string as_utf8(const PythonText& text) {
  std::string out;
  if (text.width != 1 && text.width != 2 && text.width != 4) return out;
  const size_t size = std::min<size_t>(text.size, sizeof text.bytes);
  for (size_t at = 0; at + text.width <= size; at += text.width) {
    uint32_t point = 0;
    std::memcpy(&point, &text.bytes[at], text.width);
    const int more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    out += static_cast<char>(more == 0 ? point : 0xff80 >> more | point >> 6 * more);
    for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | (point >> 6 * i & 0x3f));
  }
  return out;
}

// The line of the instruction with this index, 0 if it has none, and nothing if the table was cut
// short or could not be read. CPython describes the table in InternalDocs/code_objects.md. Only the
// first byte of an entry has its top bit set. It holds the entry's form in four bits, and in the
// lowest three one less than the instructions that it covers.
std::optional<uint32_t> python_line(std::string_view table, uint32_t line, uint64_t instruction) {
  constexpr unsigned one_line_form = 10;  // and the next two, which add 1 and 2 to the line
  constexpr unsigned no_column_form = 13;
  constexpr unsigned long_form = 14;
  constexpr unsigned no_line_form = 15;
  uint64_t covered = 0;
  for (size_t at = 0; at < table.size(); ++at) {
    const uint8_t first = table[at];
    if (first < 0x80) continue;
    const unsigned form = first >> 3 & 15;
    if (form == no_column_form || form == long_form) {
      // The change of line follows, six bits to a byte, with its sign in the lowest bit.
      uint32_t change = 0;
      for (size_t i = 0; i < 5 && at + 1 + i < table.size(); ++i) {
        change |= (table[at + 1 + i] & 0x3fU) << 6 * i;
        if ((table[at + 1 + i] & 0x40) == 0) break;
      }
      line += (change & 1) != 0 ? -(change >> 1) : change >> 1;
    } else if (form >= one_line_form && form < no_column_form) {
      line += form - one_line_form;
    }
    covered += (first & 7) + 1;
    if (instruction < covered) return form == no_line_form ? 0 : line;
  }
  return std::nullopt;
}

class Python : public InterpreterFrames {
 public:
  explicit Python(bpf_object* object)
      : layouts_(bpf_object__find_map_fd_by_name(object, "python_layouts")) {}

  bool adopt(const ElfFile& file, uint32_t table_id) override {
    const std::optional<PythonLayout> layout = python_layout(file);
    if (layout && bpf_map_update_elem(layouts_, &table_id, &*layout, BPF_ANY) != 0) {
      throw Error("there are too many builds of Python at once");
    }
    return layout.has_value();
  }

  void take_notice(std::string_view message) override {
    ByteReader reader(message);
    const auto notice = reader.read<PythonNotice>();
    Code code{as_utf8(notice.name), as_utf8(notice.file), notice.first_line,
              std::string(reader.bytes(notice.lines_size))};
    const size_t size = sizeof code + code.name.size() + code.file.size() + code.lines.size();
    if (bytes_ < most_bytes && codes_.try_emplace(notice.id, std::move(code)).second)
      bytes_ += size;
  }

  Symbol name(uint64_t frame) override {
    const auto found = codes_.find((frame & ~interpreted_frame_bit) >> python_instruction_bits);
    if (found == codes_.end()) return {.name = "[python]", .is_lost = true};
    const Code& code = found->second;
    const uint64_t position = frame % (1 << python_instruction_bits);
    // At position 0 the frame has not started.
    const std::optional<uint32_t> line =
        position == 0 ? code.first_line : python_line(code.lines, code.first_line, position - 1);
    return {.name = code.name,
            .module = code.file,
            .source_file = code.file,
            .line = line.value_or(0),
            .is_interpreted = true,
            .is_lost = !line};
  }

 private:
  static constexpr size_t most_bytes = size_t{256} << 20;

  struct Code {
    std::string name, file;
    int32_t first_line;
    std::string lines;
  };

  int layouts_;
  std::unordered_map<uint64_t, Code> codes_;  // by id
  size_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<InterpreterFrames> python_interpreter(bpf_object* object) {
  return std::make_unique<Python>(object);
}

}  // namespace corescope
