#include "frontend/check/inference.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "frontend/check/components.h"
#include "frontend/types/packed_text.h"
#include "tests/unit/front_end.h"

namespace corescope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

std::string type_of_result(const std::string& script) {
  const Translated translated = translate(script);
  return translated.program ? translated.map("@result").value.name() : translated.messages;
}

std::vector<PlacedType> assorted_types() {
  const auto colours = std::make_shared<Enumeration>(Enumeration{"Colour", {{"Red", 0}}});
  const Type symbol = Type::rendered(Rendering::kernel_symbol, {Type::uint64()});
  return {{Type::boolean()},
          {Type::literal()},
          {Type::untyped()},
          {Type::int64()},
          {Type::uint64()},
          {Type::integer(1, false)},
          {Type::integer(4, false)},
          {Type::integer(2, true)},
          {Type::enumerated(colours, 4, false)},
          {Type::floating()},
          {Type::pointer(Type::nothing())},
          {Type::pointer(Type::int64())},
          {Type::pointer(Type::boolean())},
          {Type::string(1, false)},
          {Type::string(16, true)},
          {symbol},
          {symbol, true},
          {Type::tuple({Type::literal(), Type::string(4, false)})},
          {Type::tuple({Type::uint64(), symbol}), true}};
}

TEST(CommonType, DoesNotDependOnTheOrder) {
  const std::vector<PlacedType> types = assorted_types();
  for (const PlacedType& a : types) {
    for (const PlacedType& b : types) {
      for (const PlacedType& c : types) {
        const std::optional<Type> common = common_type({a, b, c}, 64);
        ASSERT_TRUE(common == common_type({b, c, a}, 64) && common == common_type({c, b, a}, 64))
            << a.type.name() << ", " << b.type.name() << ", " << c.type.name();
      }
    }
  }
}

TEST(CommonType, TextStaysDeferredOnlyInTheKernel) {
  const Type symbol = Type::rendered(Rendering::kernel_symbol, {Type::uint64()});
  const Type word = Type::string(5, false);
  EXPECT_EQ(common_type({{word, true}, {symbol, false}}, 64).value().kind, Kind::string);
  EXPECT_EQ(common_type({{word, false}, {symbol, true}}, 64).value().rendering, Rendering::packed);
}

TEST(PackedText, NeverGivesANumberThatWasCut) {
  const Type type = Type::rendered(Rendering::formatted, {Type::string(3, false), Type::int64()});
  const Value value = Value::List{std::string("%d"), uint64_t{1} << 40};
  std::vector<Type> shapes;
  const std::string bytes = pack(Type::tuple({Type::buffer(0), Type::uint64(), type}),
                                 Value::List{std::string(), shape_number(shapes, type), value});
  const Unpacked cut = unpack(shapes, bytes + bytes.substr(0, bytes.size() - 3));
  EXPECT_TRUE(cut.is_cut);
  ASSERT_EQ(cut.pieces.size(), 1);
  EXPECT_TRUE(cut.pieces[0].second == value);
}

TEST(StrongComponents, FollowTheEdges) {
  EXPECT_THAT(strong_components({{}, {2, 0}, {1}, {1}}),
              ElementsAre(ElementsAre(3), UnorderedElementsAre(1, 2), ElementsAre(0)));
}

TEST(Inference, AChangeRestartsWhatWasComputedFromIt) {
  Inference inference(64);
  const TypeVarId source = inference.map_value("@source");
  const TypeVarId copy = inference.variable(1);
  const auto round = [&] {
    inference.assign(source, {{Type::literal()}}, inference.mark());
    const Inference::Mark since = inference.mark();
    const bool is_signed = inference.read(source).is_signed;
    inference.assign(copy, {{Type::integer(8, is_signed)}}, since);
    inference.assign(source, {{Type::uint64()}}, inference.mark());
    return inference.finish_round();
  };
  EXPECT_FALSE(round());
  EXPECT_TRUE(round());
  EXPECT_EQ(inference.peek(copy).name(), "uint64");
}

TEST(Inference, TypesComeFromAssignmentsWhereverTheyStand) {
  EXPECT_EQ(type_of_result("end { @result = @t / 2; } begin { @t = nsecs; }"), "uint64");
  EXPECT_EQ(type_of_result("begin { @b = 1; @result = @b - 2; @b = nsecs; }"), "uint64");
  EXPECT_EQ(type_of_result("begin { @result = 1; @result = -1; @result = nsecs; }"), "int64");
  EXPECT_EQ(type_of_result("end { @result = @a[0]; } begin { @a = (comm, 1); }"), "string");
}

TEST(Inference, ACycleHasOneTypeInEveryOrderOfItsBlocks) {
  std::vector<std::string> blocks = {"begin { @result = 1; }", "begin { @result = @result - 1; }",
                                     "begin { @result = nsecs; }"};
  std::ranges::sort(blocks);
  do {
    EXPECT_EQ(type_of_result(blocks[0] + blocks[1] + blocks[2]), "uint64");
  } while (std::ranges::next_permutation(blocks).found);
}

TEST(Inference, ALongChainConverges) {
  std::string script = "begin { @result = @m0;";
  for (int i = 0; i < 250; ++i) script += fmt::format(" @m{} = @m{};", i, i + 1);
  EXPECT_EQ(type_of_result(script + " @m250 = comm; }"), "string");
}

TEST(Inference, ATypeThatContainsItselfIsAnErrorAndNoEndlessLoop) {
  EXPECT_THAT(type_of_result("begin { @result = (1, 2); @result = (@result, 2); }"),
              HasSubstr("@result is ((int64, int64), int64) here"));
  EXPECT_THAT(type_of_result(R"(begin { @result = 1; @result = is_str(@result) ? 1 : "a"; })"),
              HasSubstr("@result is string here"));
}

TEST(Inference, ABranchChosenByATypeLeavesNoTraceOfAnEarlierRound) {
  EXPECT_EQ(
      type_of_result("begin { $p = 0; if (is_ptr($p)) { @result = comm; } else { @result = 1; }"
                     " $p = (int8 *)0; }"),
      "string");
}

TEST(Inference, WhatNothingAssignsFallsBackOnDroppedCodeAndThenOnAnInteger) {
  EXPECT_EQ(type_of_result("begin { if (false) { @n[1] = comm; } @result = @n[1]; }"), "string");
  EXPECT_EQ(type_of_result("begin { if (false) { @n = comm; } @n = 1.5; @result = @n; }"), "float");
  EXPECT_EQ(type_of_result("begin { @result = @never; }"), "int64");
}

TEST(Inference, OneMistakeGivesOneMessage) {
  EXPECT_EQ(type_of_result("begin { @a = nosuch; $b = @a.x; @result = $b[1]; }"),
            "unknown name `nosuch`\n");
}

}  // namespace
}  // namespace corescope::test
