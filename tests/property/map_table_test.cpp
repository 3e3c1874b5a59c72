// The code for a map depends on its value, its key, its declaration, and on what each side does to
// it. This test makes the table of all those combinations. Each must pass the verifier, and must
// print what the evaluator prints when it runs the whole script by itself.
//
// The table is shuffled, and a run takes its first cases. CORESCOPE_MAP_CASES chooses how many,
// CORESCOPE_FIRST_CASE where to start, and CORESCOPE_FIRST_SEED the shuffle.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <regex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/needs.h"
#include "tests/property/turns.h"

namespace corescope::test {
namespace {

// In all patterns `$n` is the number of the turn, which the compiler cannot know.
struct TableValue {
  std::string_view write;  // `{0}` is the map with a key
  std::string_view read;   // `{0}` is a value
  bool prints_alike = true;
};

// One for each way in which a value is stored or updated.
constexpr TableValue table_values[] = {
    {"{0} = $n * 7;", "{0}"},
    {"{0} += $n;", "{0}"},
    {R"({0} = $n & 2 ? "a short string" : "b";)", "{0}"},
    {R"({0} = ($n, (string[600])($n & 2 ? "a long string" : "b"));)", "{0}"},
    {R"(if ($n == 0) {{ {0} = (calls = $n, bytes = $n); }} {0}.bytes += $n;)", "{0}.bytes"},
    {"{0} = count();", "(int64){0}"},
    {"{0} = min(5 - $n * $n);", "(int64){0}"},
    {"{0} = avg(0x7000000000000000 + $n);", "(int64){0}"},
    {"{0} = hist($n * $n);", "{0}.count"},
    {R"({0} = tseries($n, 1000000000000000000, 2, "sum");)", "0"},
    {"{0} = dwell($n & 2 ? Up : Down);", "{0}.state", false},
};

struct TablePlace {
  std::string_view key;  // `{0}` is a number that tells keys apart
  std::string_view declaration = {};
};

// `$thread` is the tid and `$stack` a stack in the kernel. A declared map is a hash whatever its
// key.
constexpr std::string_view long_key = R"({0}, (string[100])("key"))";
constexpr TablePlace table_places[] = {
    {""},
    {"(uint8)({0})"},
    {"({0}) << 40"},
    {long_key},
    {R"({0}, (string[300])("a key that gets a digest"))"},
    {"$thread"},
    {"$stack, {0}"},
    {"", "hash(16)"},
    {R"({0}, "key")", "hash(16)"},
    {"({0}) << 40", "lruhash(16)"},
    {long_key, "lruhash(16)"},
};

// A letter for each thing that a block does, in order: read, write, delete, loop, print, clear,
// zero.
constexpr std::string_view probe_uses[] = {"w", "r", "rwr", "dw", "wlp", "cw", "zw"};
constexpr std::string_view user_uses[] = {"", "r", "w", "rd", "l", "lpc", "lpz"};

struct TableCase {
  const TableValue* value;
  const TablePlace* place;
  std::string_view probe_use;
  std::string_view user_use;
};

std::vector<TableCase> shuffled_table(uint64_t seed) {
  std::vector<TableCase> table;
  for (const TableValue& value : table_values) {
    for (const TablePlace& place : table_places) {
      for (const std::string_view probe_use : probe_uses) {
        for (const std::string_view user_use : user_uses) {
          // User space cannot make up a stack, so only a probe can add such a key.
          if (place.key.starts_with("$stack") && probe_use == "r") continue;
          table.push_back({&value, &place, probe_use, user_use});
        }
      }
    }
  }
  std::ranges::shuffle(table, std::mt19937_64(seed));
  return table;
}

// Writes the blocks of one case.
class CaseWriter {
 public:
  CaseWriter(const TableCase& one, size_t number, ProbeSide side)
      : case_(one),
        map_(fmt::format("@m{}", number)),
        side_(side),
        has_stack_(one.place->key.starts_with("$stack")) {}

  std::string script() const {
    std::string text;
    if (side_ == ProbeSide::kernel && !case_.place->declaration.empty()) {
      text += fmt::format("let {} = {};\n", map_, case_.place->declaration);
    }
    if (case_.probe_use == "r") text += block("begin", "w");
    text += block("PROBE", case_.probe_use) + block("SIGNAL", case_.user_use);
    // A map can be kept with its thread only if user space never looks at it.
    const bool is_unseen = case_.place->key == "$thread" && case_.user_use.empty();
    return is_unseen ? text : text + block("end", "lp");
  }

 private:
  std::string block(std::string_view head, std::string_view use) const {
    if (use.empty()) return "";
    const bool in_probe = head == "PROBE";
    const bool in_kernel = in_probe && side_ == ProbeSide::kernel;
    std::string text = fmt::format("{} {{\n  $n = @turn; $thread = {};", head,
                                   in_kernel ? "tid" : "(uint32)THREAD");
    if (has_stack_ && in_probe) text += in_kernel ? " $stack = ustack;" : " $stack = 0;";
    for (const char letter : use) text += "\n  " + statement(letter, in_probe);
    return text + "\n}\n";
  }

  std::string statement(char letter, bool in_probe) const {
    const auto with_key = [&](std::string_view number, std::string_view pattern) {
      return for_key(number, pattern, in_probe);
    };
    switch (letter) {
      case 'w':
        return with_key("2", case_.value->write) + with_key("$n", case_.value->write);
      case 'r':
        return with_key("2", show(case_.value->read)) + with_key("$n - 1", show("has_key({0})"));
      case 'd':
        return with_key("$n - 1", show("delete({0})"));
      case 'l':
        return loop();
      case 'p':
        return case_.value->prints_alike && !has_stack_ ? "print(" + map_ + ");" : "";
      case 'c':
        return "clear(" + map_ + ");";
      default:
        return "zero(" + map_ + ");";
    }
  }

  std::string for_key(std::string_view number, std::string_view pattern, bool in_probe) const {
    if (has_stack_ && !in_probe) {
      return fmt::format("for ($key, $value : {}) {{ if ($key.1 == {}) {{ {} }} }} ", map_, number,
                         filled(pattern, map_ + "[$key]"));
    }
    const std::string key = filled(case_.place->key, number);
    return filled(pattern, key.empty() ? map_ : map_ + "[" + key + "]") + " ";
  }

  std::string loop() const {
    if (case_.place->key.empty()) return show("has_key(" + map_ + ")");
    const std::string entry =
        (has_stack_ ? "$key.1, " : "$key, ") + filled(case_.value->read, "$value");
    return fmt::format("for ($key, $value : {}) {{ {} }} {}", map_, show(entry),
                       show("len(" + map_ + ")"));
  }

  std::string show(std::string_view values) const {
    return fmt::format(R"(print(("{}", {}));)", map_, values);
  }

  static std::string filled(std::string_view pattern, std::string_view argument) {
    return fmt::format(fmt::runtime(pattern), argument);
  }

  const TableCase& case_;
  std::string map_;
  ProbeSide side_;
  bool has_stack_;
};

// A loop in a probe visits its keys in no fixed order, so the lines of each turn are sorted.
std::vector<std::string> lines_by_turn(const Result& result) {
  static const std::regex time_of_day(R"("interval_start": ?"[^"]*")");
  std::vector<std::string> all;
  int turn = 1;
  for (std::string line : lines(result.out)) {
    if (line.find("attached_probes") != std::string::npos) continue;
    line = line.substr(0, line.rfind(R"(, "time": )"));
    if (line.find("tseries") != std::string::npos) line = std::regex_replace(line, time_of_day, "");
    all.push_back(fmt::format("turn {}: {}", turn, line));
    if (line.find("end of turn") != std::string::npos) ++turn;
  }
  std::ranges::sort(all);
  return all;
}

testing::AssertionResult cases_agree(std::span<const TableCase> cases) {
  const Scratch scratch;
  const std::string path = scratch.path() + "/table.cs";
  const auto run_on = [&](ProbeSide side) {
    std::string script =
        "config = { print_maps_on_exit = false; max_map_keys = 256; unwinder = frame_pointers }\n"
        "enum Way { Up, Down }\n";
    for (size_t i = 0; i < cases.size(); ++i) script += CaseWriter(cases[i], i, side).script();
    return run_in_turns(script, side, "PSPSP", path, {"--strict", "-f", "json"});
  };
  const Result expected = run_on(ProbeSide::evaluator);
  const Result real = run_on(ProbeSide::kernel);
  if (expected.status == 0 && real.status == 0 && lines_by_turn(expected) == lines_by_turn(real)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << read_file(path) << "In the evaluator: " << expected << "\nIn the kernel: " << real;
}

TEST(AllKernelsProperty, EveryKindOfMapGivesTheEvaluatorsAnswer) {
  NEEDS("root");
  // A probe may use 64 of the kernel's maps, and one of the script's takes up to four.
  constexpr size_t batch_size = 14;
  const std::vector<TableCase> table = shuffled_table(setting("CORESCOPE_FIRST_SEED", 1));
  const size_t first = setting("CORESCOPE_FIRST_CASE", 0);
  const size_t count = setting("CORESCOPE_MAP_CASES", (has("guest") ? 2 : 30) * batch_size);
  const size_t end = std::min(first + count, table.size());
  for (size_t at = first; at < end; at += batch_size) {
    const auto batch = std::span(table).subspan(at, std::min(batch_size, end - at));
    const testing::AssertionResult together = cases_agree(batch);
    if (together) continue;
    size_t alone = 0;
    for (size_t i = 0; i < batch.size(); ++i) {
      const testing::AssertionResult result = cases_agree(batch.subspan(i, 1));
      EXPECT_TRUE(result) << "case " << at + i;
      alone += result ? 0 : 1;
    }
    // So many maps in one probe can pass the verifier's limit on work, and the message must say so.
    if (std::string_view(together.message()).find("split it into smaller") != std::string::npos)
      continue;
    EXPECT_NE(alone, 0) << "the cases from " << at << " fail only together:\n"
                        << together.message();
  }
  fmt::print("ran cases {} to {} of {}\n", first, end, table.size());
}

}  // namespace
}  // namespace corescope::test
