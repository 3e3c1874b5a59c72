#include "runtime/python/versions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <string>

#include "system/base/byte_reader.h"
#include "system/binaries/binary_symbols.h"

namespace corescope {
namespace {

// The numbers here are offsetof() of each field, with the headers of that version.
constexpr PythonLayout python_3_11{
    .runtime_interpreters = 40,
    .interpreter_next = 0,
    .interpreter_threads = 16,
    .thread_next = 8,
    .thread_id = 152,
    .thread_frame = 56,
    .frame_code = 32,
    .frame_previous = 48,
    .frame_instruction = 56,
    .frame_mark = 68,  // is_entry
    .mark_of_entry = 1,
    .object_type = 8,
    .object_size = 16,
    .bytes_data = 32,
    .code_file = 112,
    .code_qualified_name = 128,
    .code_first_line = 72,
    .code_lines = 136,
    .code_body = 184,
    .string_length = 16,
    .string_state = 32,
    .ascii_data = 48,
    .unicode_data = 72,
    .string_kind_shift = 2,
    .cframe_frame = 8,
    .cframe_previous = 16,
    .has_cframes = true,
};

constexpr PythonLayout python_3_12 = [] {
  PythonLayout layout = python_3_11;
  layout.interpreter_threads = 72;
  layout.thread_id = 136;
  layout.frame_code = 0;
  layout.frame_previous = 8;
  layout.frame_mark = 70;    // owner
  layout.mark_of_entry = 3;  // FRAME_OWNED_BY_CSTACK, and from 3.14 on FRAME_OWNED_BY_INTERPRETER
  layout.code_first_line = 68;
  layout.code_body = 192;
  layout.ascii_data = 40;
  layout.unicode_data = 56;
  layout.cframe_frame = 0;
  layout.cframe_previous = 8;
  layout.has_entry_frames = true;
  return layout;
}();

// From 3.13 on, _PyRuntime starts with a _Py_DebugOffsets, in which each build publishes its own
// offsets. This is where that struct has each of them.
struct PublishedOffset {
  uint16_t PythonLayout::* field;
  uint16_t in_3_13, in_3_14;
};
constexpr PublishedOffset published_offsets[] = {
    {&PythonLayout::runtime_interpreters, 40, 40}, {&PythonLayout::interpreter_next, 64, 64},
    {&PythonLayout::interpreter_threads, 72, 72},  {&PythonLayout::thread_next, 168, 192},
    {&PythonLayout::thread_frame, 184, 208},       {&PythonLayout::thread_id, 192, 216},
    {&PythonLayout::frame_previous, 232, 256},     {&PythonLayout::frame_code, 240, 264},
    {&PythonLayout::frame_instruction, 248, 272},  {&PythonLayout::frame_mark, 264, 288},
    {&PythonLayout::code_file, 280, 320},          {&PythonLayout::code_qualified_name, 296, 336},
    {&PythonLayout::code_lines, 304, 344},         {&PythonLayout::code_first_line, 312, 352},
    {&PythonLayout::code_body, 344, 384},          {&PythonLayout::object_type, 360, 408},
    {&PythonLayout::object_size, 520, 600},        {&PythonLayout::bytes_data, 528, 608},
    {&PythonLayout::string_state, 544, 624},       {&PythonLayout::string_length, 552, 632},
    {&PythonLayout::ascii_data, 560, 640},
};

PythonLayout published_layout(std::string_view runtime, uint64_t minor) {
  constexpr uint64_t free_threaded_at = 16;
  constexpr uint64_t tlbc_index_at = 304;
  constexpr uint64_t co_tlbc_at = 392;
  if (!runtime.starts_with("xdebugpy")) throw Error("its Python publishes no offsets");
  PythonLayout layout = python_3_12;
  for (const auto& [field, in_3_13, in_3_14] : published_offsets) {
    layout.*field = ByteReader(runtime, minor == 13 ? in_3_13 : in_3_14).read<uint16_t>();
  }
  layout.has_cframes = false;
  layout.unicode_data = layout.ascii_data + 16;
  // Without the GIL, 3.14 gives the bits before the kind a byte of their own.
  if (minor == 14 && ByteReader(runtime, free_threaded_at).read<uint64_t>() != 0) {
    layout.string_kind_shift = 8;
    layout.frame_copy = ByteReader(runtime, tlbc_index_at).read<uint16_t>();
    layout.code_copies = ByteReader(runtime, co_tlbc_at).read<uint16_t>();
  }
  if (layout.frame_mark >= python_frame_bytes || layout.code_lines >= python_code_bytes) {
    throw Error("its Python was built with unusual options");
  }
  return layout;
}

// CPython gives `_PyRuntime` a section of its own, so that debuggers can find it.
constexpr const char* runtime_section = ".PyRuntime";

// The addresses of the symbols that the file defines.
std::map<std::string, uint64_t, std::less<>> python_symbols(const ElfFile& file) {
  std::map<std::string, uint64_t, std::less<>> addresses;
  SymbolTable table;
  if (file.contents(".dynstr").find("_PyEval_EvalFrameDefault") != std::string_view::npos) {
    file.add_symbols(".dynsym", table);
  } else if (file.section(runtime_section)) {
    table = read_symbols(file);  // it is linked in, and exports nothing
  }
  for (const SymbolTable::Entry& entry : table.entries) {
    for (const char* name :
         {"_PyEval_EvalFrameDefault", "_PyRuntime", "Py_Version", "PyCode_Type"}) {
      if (strcmp(table.name(entry), name) == 0) addresses[name] = entry.address;
    }
  }
  return addresses;
}

}  // namespace

std::optional<PythonLayout> python_layout(const ElfFile& file) {
  auto symbols = python_symbols(file);
  const auto code = std::ranges::find_if(
      file.segments(), [](const GElf_Phdr& segment) { return (segment.p_flags & PF_X) != 0; });
  if (!symbols.contains("_PyEval_EvalFrameDefault") || code == file.segments().end()) {
    if (file.section(runtime_section))
      throw Error("the Python that is linked into it was stripped");
    return std::nullopt;
  }
  const auto bytes_at = [&](const char* symbol, uint64_t size) {
    const std::optional<uint64_t> offset = file.offset_of(symbols[symbol]);
    return offset ? file.read(*offset, size) : "";
  };
  constexpr const char* known = "corescope knows the frames of the releases of 3.11 to 3.14";
  if (!symbols.contains("Py_Version")) {
    throw Error(fmt::format("its Python is older than 3.11, and {}", known));
  }
  // A byte each for the major, minor and micro version, and one that is 0xf0 in a release.
  const auto version = ByteReader(bytes_at("Py_Version", 4)).read<uint32_t>();
  const uint32_t minor = version >> 16 & 0xff;
  if (version >> 24 != 3 || minor < 11 || minor > 14 || (version & 0xff) != 0xf0) {
    throw Error(
        fmt::format("its Python is {}.{} ({:#x}), and {}", version >> 24, minor, version, known));
  }
  PythonLayout layout = minor == 11   ? python_3_11
                        : minor == 12 ? python_3_12
                                      : published_layout(bytes_at("_PyRuntime", 1024), minor);
  const uint64_t origin = code->p_vaddr - code->p_offset;
  layout.runtime = symbols["_PyRuntime"] - origin;
  layout.code_type = symbols["PyCode_Type"] - origin;
  return layout;
}

}  // namespace corescope
