#include <gtest/gtest.h>

#include "frontend/probes/tracepoint.h"

namespace corescope {
namespace {

TEST(TracepointFormat, FieldsAreWhereTheFileSaysAndOfItsTypes) {
  const TracepointFormat format = parse_tracepoint_format(
      "name: sample\nID: 77\nformat:\n"
      "\tfield:u8 common_flags;\toffset:8;\tsize:1;\tsigned:0;\n\n"
      "\tfield:some_t after_hole;\toffset:24;\tsize:4;\tsigned:1;\n"
      "\tfield:__u8 address[sizeof(struct in6_addr)];\toffset:28;\tsize:16;\tsigned:0;\n"
      "\tfield:const void*const site;\toffset:48;\tsize:8;\tsigned:0;\n"
      "\tfield:__rel_loc char[] path;\toffset:56;\tsize:4;\tsigned:1;\n"
      "\nprint fmt: \"ID: 5\"\n");
  const auto type = [&](size_t index) {
    return field_type(format.fields.at(index), "test", *running_kernel());
  };
  EXPECT_EQ(format.id, 77);
  EXPECT_EQ(format.fields.at(1).offset, 24);
  EXPECT_EQ(type(1), Type::integer(4, true));
  EXPECT_EQ(format.fields.at(2).name, "address");
  EXPECT_EQ(type(2), Type::array(Type::integer(1, false), 16));
  EXPECT_EQ(type(3), Type::pointer(Type::nothing()));
  EXPECT_EQ(format.fields.at(4).name, "path");
  EXPECT_EQ(format.fields.at(4).element, "char");
  EXPECT_EQ(format.fields.at(4).place, FormatField::Place::from_here);
}

}  // namespace
}  // namespace corescope
