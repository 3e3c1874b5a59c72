// A name's type depends only on what is assigned to it. So adding unrelated blocks to a script, or
// changing the order of its blocks, must change no type and no output. CORESCOPE_PROGRAMS chooses a
// longer run.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "tests/harness/process.h"
#include "tests/unit/front_end.h"

namespace corescope::test {
namespace {

using Blocks = std::vector<std::string>;

// Makes blocks that assign a few maps to each other in every direction, cycles included, and mix
// signs and widths. The names of its maps start with `prefix`.
class BlockMaker {
 public:
  BlockMaker(uint64_t seed, std::string prefix) : random_(seed), prefix_(std::move(prefix)) {}

  Blocks blocks() {
    Blocks all(2 + below(5));
    for (std::string& block : all) {
      has_variable_ = false;
      block = "$v = " + expression(1) + "; ";
      has_variable_ = true;
      for (size_t count = 1 + below(3); count > 0; --count) block += statement() + " ";
    }
    return all;
  }

 private:
  size_t below(size_t bound) { return random_() % bound; }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }
  std::string map() { return fmt::format("@{}{}", prefix_, below(6)); }

  std::string expression(int depth) {
    if (depth == 0) {
      return one_of({map(), map(), map(), has_variable_ ? "$v" : "2", "1", "-3", "(uint64)5",
                     "(uint8)7", "(int16)9", "(uint32)11"});
    }
    const std::string left = expression(depth - 1);
    const std::string right = expression(depth - 1);
    return one_of({left, left, fmt::format("({} - {})", left, right),
                   fmt::format("({} & {})", left, right),
                   fmt::format("({} > 4 ? {} : 0)", left, right),
                   fmt::format("(is_unsigned_integer({}) ? {} : -1)", map(), right)});
  }

  std::string statement() {
    const std::string target = map();
    const std::string value = expression(static_cast<int>(below(3)));
    return one_of({target + " = " + value + ";", target + " = " + value + ";",
                   target + " += " + value + ";", "$v = " + value + "; " + target + " = $v;",
                   "if (false) { " + target + " = " + value + "; }"});
  }

  std::mt19937_64 random_;
  std::string prefix_;
  bool has_variable_ = false;
};

std::string as_script(const Blocks& blocks) {
  std::string script;
  for (const std::string& block : blocks) script += "begin { " + block + "}\n";
  return script;
}

// The types of the maps whose names start with "@a".
std::map<std::string, std::string> own_types(const Blocks& blocks) {
  const Translated translated = translate(as_script(blocks));
  if (!translated.program) return {{"error", translated.messages}};
  std::map<std::string, std::string> types = translated.types();
  std::erase_if(types, [](const auto& entry) { return !entry.first.starts_with("@a"); });
  return types;
}

std::vector<std::string> own_output(const Blocks& blocks) {
  const Result result = run({"corescope", "-q", "-e", as_script(blocks)});
  EXPECT_EQ(result.status, 0) << result;
  std::vector<std::string> printed = lines(result.out);
  std::erase_if(printed, [](const std::string& line) { return !line.starts_with("@a"); });
  return printed;
}

// Puts unrelated blocks between those of `own`, whose order stays.
Blocks among_others(Blocks own, uint64_t seed) {
  std::mt19937_64 random(seed);
  Blocks others = BlockMaker(~seed, "b").blocks();
  // This block alone takes many rounds, since each map is read before it is assigned.
  std::string& chain = others.emplace_back();
  for (uint64_t i = 0; i < seed % 12; ++i) chain += fmt::format("@c{} = @c{}; ", i, i + 1);
  for (const std::string& block : others) {
    own.insert(own.begin() + static_cast<ptrdiff_t>(random() % (own.size() + 1)), block);
  }
  return own;
}

TEST(Independence, UnrelatedBlocksAndTheOrderOfBlocksChangeNoTypeAndNoOutput) {
  const char* wanted = std::getenv("CORESCOPE_PROGRAMS");
  const uint64_t programs = wanted != nullptr ? std::stoull(wanted) : 200;
  for (uint64_t seed = 1; seed <= programs; ++seed) {
    Blocks own = BlockMaker(seed, "a").blocks();
    const Blocks mixed = among_others(own, seed);
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, as_script(mixed)));
    const auto types = own_types(own);
    ASSERT_FALSE(types.contains("error")) << types.at("error");
    ASSERT_EQ(own_types(mixed), types);
    if (seed % 8 == 0) ASSERT_EQ(own_output(mixed), own_output(own));
    std::shuffle(own.begin(), own.end(), std::mt19937_64(seed));
    ASSERT_EQ(own_types(own), types) << "in this order:\n" << as_script(own);
  }
}

}  // namespace
}  // namespace corescope::test
