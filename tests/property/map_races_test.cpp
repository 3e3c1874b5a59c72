// Two CPUs run random operations on the same few keys, while interrupts and user space join in. The
// script checks what must hold in any order:
//
// - A key holds only values that were written to it, and a string or a tuple is never half written.
// - A key that nobody deletes is always there, and a loop sees it exactly once.
// - Totals and reported losses add up.
//
// The seed picks the kind of key, the kind of map and the mix of operations. CORESCOPE_RACE_SECONDS
// and CORESCOPE_FIRST_SEED choose a longer run.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <random>
#include <regex>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/needs.h"
#include "tests/harness/process.h"

namespace corescope::test {
namespace {

// Keys are made from ids. Those below STABLE are written once in `begin` and never deleted.
constexpr std::string_view race_prelude = R"(
enum Phase { Even, Odd }
const STABLE = 3;
global @random;
fn weight($id) { return 1000003 + $id; }
fn text($n) { return $n & 1 ? "an odd number was written here" : "EVEN"; }
fn expect($holds, $what) { if (!$holds) { @wrong[$what] = count(); } }
fn is_whole($id, $v) { return $v.0 == $id && $v.2 == text($v.1) && $v.3 == $v.1 + $id; }
fn is_own_phase($id, phases) { return phases[$id & 1 ? Even : Odd] == 0; }
fn assign($id, $n) { @word[key($id)] = $n * 1000 + $id; }
fn replace($id, $n) { @whole[key($id)] = ($id, $n, text($n), $n + $id); }
begin {
  for ($id : 0..STABLE) { assign($id, 1); replace($id, 1); }
  for ($cpu : 0..2) { @random[$cpu] = (uint64)(SEED * 2 + $cpu + 1); }
}
end {
  for ($kv : @total) { expect($kv.1 % weight(id($kv.0)) == 0, "a total at the end"); }
  for ($kv : @sum) { expect($kv.1 % weight(id($kv.0)) == 0, "a sum at the end"); }
  for ($kv : @word) { expect($kv.1 % 1000 == id($kv.0), "a word at the end"); }
  for ($kv : @whole) { expect(is_whole(id($kv.0), $kv.1), "a tuple at the end"); }
  for ($kv : @phase) { expect(is_own_phase(id($kv.0), $kv.1), "a dwell at the end"); }
  for ($kv : @recent) { expect($kv.1 % weight($kv.0) == 0, "an LRU total at the end"); }
  expect(len(@recent) <= 5, "the size of the LRU hash");
  $kept = 0;
  for ($id : 0..STABLE) { $kept += @total[key($id)] / weight($id); }
  printf("unsaved: %d\n", @added - $kept);
  printf("unborn: %d\n", @births - @deaths - len(@lives));
  printf("firings: %d\n", @operations);
}
)";

// Each has $id, $n (a random number) and $hot (an id that may be deleted).
constexpr std::array<std::string_view, 15> probe_operations{
    R"(assign($id, $n);)",
    R"(replace($id, $n);)",
    R"(@total[key($hot)] += weight($hot);)",
    R"(@added = count(); @total[key($n % STABLE)] += weight($n % STABLE);  // unsaved)",
    R"(if (@lives[key($hot)]++ == 0) { @births = count(); }  // unborn)",
    R"(if (delete(@lives, key($hot))) { @deaths = count(); })",
    R"(@sum[key($id)] = sum(weight($id));)",
    R"(@phase[key($id)] = dwell($id & 1 ? Odd : Even);)",
    R"(@recent[$n % 9] += weight($n % 9); expect(@recent[$id] % weight($id) == 0, "an LRU read");)",
    R"(delete(@word, key($hot)); delete(@whole, key($hot)); delete(@total, key($hot));)",
    R"(delete(@sum, key($hot)); delete(@phase, key($hot));)",
    R"($w = @word[key($id)]; expect($w % 1000 == $id || ($w == 0 && $id >= STABLE), "a word");)",
    R"($v = @whole[key($id)]; expect(is_whole($id, $v) || ($v.2 == "" && $id >= STABLE), "a tuple");)",
    R"(expect(@total[key($id)] % weight($id) == 0 && @sum[key($id)] % weight($id) == 0, "a total");)",
    R"(expect(has_key(@whole, key($n % STABLE)) && has_key(@word, key($n % STABLE)), "presence");)",
};

constexpr std::string_view probe_loops = R"(
  if ($n % LOOP_EVERY == 0) {
    $stable = 0;
    for ($kv : @word) {
      expect($kv.1 % 1000 == id($kv.0), "a word in a loop");
      if (id($kv.0) < STABLE) { $stable += 1 << 8 * id($kv.0); }
    }
    expect($stable == 0x10101 && len(@word) >= STABLE - 2, "the keys of a loop");
    for ($pair : @whole) { expect(is_whole(id($pair.0), $pair.1), "a tuple in a loop"); }
    clear(@sum);
  })";

// On a busy machine the two threads seldom run at the same instant. An interrupt that deletes the
// keys and adds another, in the middle of their operations, races with them all the same.
constexpr std::string_view interrupt_operations = R"(
profile:hz:${RATE} /pid == cpid/ {
  for ($id : STABLE..STABLE + HOT) {
    delete(@word, key($id)); delete(@whole, key($id)); delete(@total, key($id));
    delete(@sum, key($id)); delete(@phase, key($id));
  }
  $new = STABLE + (int64)(@random[cpu] >> 50) % HOT;
  assign($new, 3);
  replace($new, 3);
  @total[key($new)] += weight($new);
  @sum[key($new)] = sum(weight($new));
  @phase[key($new)] = dwell($new & 1 ? Odd : Even);
})";

constexpr std::string_view interval_operations = R"(
interval:ms:1 {
  for ($id : 0..STABLE + HOT) {
    $v = @whole[key($id)];
    expect(is_whole($id, $v) || ($v.2 == "" && $id >= STABLE), "a tuple in user space");
    $w = @word[key($id)];
    expect($w % 1000 == $id || ($w == 0 && $id >= STABLE), "a word in user space");
    assign($id, 7);
    if ($id >= STABLE) { delete(@total, key($id)); delete(@phase, key($id)); delete(@whole, key($id)); }
  }
  for ($kv : @whole) { expect(is_whole(id($kv.0), $kv.1), "a tuple in a report"); }
  for ($kv : @phase) { expect(is_own_phase(id($kv.0), $kv.1), "a dwell in a report"); }
  zero(@sum);
})";

constexpr std::array<std::string_view, 3> key_functions{
    "fn key($id) { return (int64)$id << 20; }\nfn id($key) { return $key >> 20; }",
    "fn key($id) { return ((int64)$id, text($id)); }\nfn id($key) { return $key.0; }",
    "fn key($id) { return (7, (int64)$id); }\nfn id($key) { return $key.1; }",
};

std::string race_script(uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string script = fmt::format(
      "config = {{ max_map_keys = 256 }}\nconst SEED = {};\nconst HOT = {};\n"
      "const LOOP_EVERY = {};\nlet @recent = lruhash(5);\n{}\n",
      seed, 1 + random() % 6, 8 << random() % 5, key_functions.at(seed % key_functions.size()));
  // The kernel reuses the elements of a preallocated hash by other rules.
  for (const char* map : {"word", "whole", "total", "lives", "sum", "phase"}) {
    if (random() % 3 == 0) script += fmt::format("let @{} = hash(32);\n", map);
  }
  script += race_prelude;
  script += R"(
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $r = @random[cpu] * 6364136223846793005 + 1442695040888963407;
  @random[cpu] = $r;
  $pick = (int64)($r >> 56);
  $n = (int64)($r >> 36 & 0xfffff);
  $id = (int64)($r >> 24 & 0xfff) % (STABLE + HOT);
  $hot = STABLE + $id % HOT;
  @operations = count();
)";
  uint64_t end = 0;
  for (std::string_view operation : probe_operations) {
    end += 4 + random() % 14;
    script += fmt::format("  if ($pick < {}) {{ {}\n  }} else\n", end, operation);
  }
  script += "  { assign($hot, $n); }\n}\n";
  if (seed % 2 == 0) {
    script += fmt::format(
        "tracepoint:syscalls:sys_exit_getppid /pid == cpid/ {{\n"
        "  $n = (int64)(@random[cpu] >> 40);{}\n}}\n",
        probe_loops);
  }
  script += fmt::format("const RATE = {};{}", has("guest") ? 199 : 4999, interrupt_operations);
  if (seed % 4 >= 2) script += interval_operations;
  return script;
}

// The updates that were reported lost on the script's line that ends in this comment.
double losses_at(const std::string& script, std::string_view mark, const Result& result) {
  const std::vector<std::string> source = lines(script);
  double total = 0;
  const std::regex report(R"(races.cs:(\d+): warning: lost (\d+) update)");
  for (const std::string& line : lines(result.err)) {
    std::smatch match;
    if (line.ends_with("(so far)") || !std::regex_search(line, match, report)) continue;
    if (source.at(std::stoul(match[1]) - 1).ends_with(mark)) total += std::stod(match[2]);
  }
  return total;
}

void expect_races_to_be_harmless(uint64_t seed, int calls) {
  const Scratch scratch;
  const std::string script = race_script(seed);
  const Result result =
      run({"corescope", "-c", fmt::format("getppid --threads 2 --spread 2 --calls {}", calls),
           scratch.write("races.cs", script)});
  SCOPED_TRACE(testing::Message() << "seed " << seed << ":\n" << script << result);
  ASSERT_EQ(result.status, 0);
  EXPECT_EQ(number_after(result.out, "firings:"), 2 * calls);
  EXPECT_EQ(result.out.find("@wrong"), std::string::npos);
  EXPECT_EQ(number_after(result.out, "unsaved:"), losses_at(script, "// unsaved", result));
  // A lost `++` gives 0, as that of a new key does.
  EXPECT_EQ(number_after(result.out, "unborn:"), losses_at(script, "// unborn", result));
}

TEST(AllKernelsProperty, RacingMapOperationsKeepToTheirKeys) {
  NEEDS("root two-cpus");
  const char* seconds = std::getenv("CORESCOPE_RACE_SECONDS");
  const char* first_seed = std::getenv("CORESCOPE_FIRST_SEED");
  const auto deadline = std::chrono::steady_clock::now() +
                        std::chrono::seconds(seconds != nullptr ? std::stoul(seconds) : 0);
  uint64_t seed = first_seed != nullptr ? std::stoull(first_seed) : 1;
  // A guest's CPUs take turns, so there this mostly shows that the kernel accepts the code.
  const uint64_t least_end = seed + (has("guest") ? 2 : 4);
  for (; !HasFailure() && (seed < least_end || std::chrono::steady_clock::now() < deadline);
       ++seed) {
    expect_races_to_be_harmless(seed, has("guest") ? 5000 : 200000);
  }
}

}  // namespace
}  // namespace corescope::test
