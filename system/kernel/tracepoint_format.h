// Reads a tracepoint's format file, which says where each field lies in the event's record:
//
//   ID: 316
//   format:
//     field:unsigned short common_type;  offset:0;  size:2;   signed:0;
//
//     field:char prev_comm[16];          offset:8;  size:16;  signed:0;
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace corescope {

struct FormatField {
  enum class Place {
    fixed,
    // A 32-bit word: the data's length in the high half and its offset in the low half, from the
    // start of the record (__data_loc) or from the end of this word (__rel_loc).
    from_start,
    from_here,
  };

  std::string name;
  std::string declaration;
  std::string element;  // the C type, without qualifiers and array bounds
  uint32_t offset = 0;
  uint32_t size = 0;
  bool is_signed = false;
  bool is_array = false;
  uint32_t count = 0;  // of an array, if the file gives a number
  Place place = Place::fixed;
};

struct TracepointFormat {
  uint64_t id = 0;
  std::vector<FormatField> fields;
};

TracepointFormat parse_tracepoint_format(const std::string& text);
// Only the id, which takes much less time. 0 if the text has none.
uint32_t tracepoint_id(const std::string& text);

}  // namespace corescope
