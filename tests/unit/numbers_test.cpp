#include "system/base/numbers.h"

#include <gtest/gtest.h>

#include <cstdint>

namespace corescope {
namespace {

TEST(Numbers, AWholeTextMustFitItsType) {
  EXPECT_EQ(parse_number<uint16_t>("65535"), 65535);
  EXPECT_EQ(parse_number<int64_t>("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(parse_number<double>("2.5e-1"), 0.25);
  for (const char* text : {"", "65536", "-1", "+1", " 1", "1 ", "0x1"}) {
    EXPECT_EQ(parse_number<uint16_t>(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_number<int64_t>("9223372036854775808"), std::nullopt);
  EXPECT_EQ(parse_number<int>("--1"), std::nullopt);
}

TEST(Numbers, AnyBaseFollowsC) {
  EXPECT_EQ(parse_number<int>("-0x1f", any_base), -31);
  EXPECT_EQ(parse_number<int>("017", any_base), 15);
  EXPECT_EQ(parse_number<int>("0", any_base), 0);
  EXPECT_EQ(parse_number<int>("09", any_base), std::nullopt);
  EXPECT_EQ(parse_number<int>("0x", any_base), std::nullopt);
}

TEST(Numbers, APartOfAText) {
  std::string_view text = "7f00-7fff";
  EXPECT_EQ(take_number<int>(text, 16), 0x7f00);
  EXPECT_EQ(take_number<unsigned>(text, 16), std::nullopt);
  EXPECT_EQ(text, "-7fff");
  EXPECT_EQ(labelled_number<int>("Pid:\t1\nTgid:\t42\n", "Tgid:"), 42);
  EXPECT_EQ(labelled_number<int>("Pid:\t1\n", "Tgid:"), std::nullopt);
}

}  // namespace
}  // namespace corescope
