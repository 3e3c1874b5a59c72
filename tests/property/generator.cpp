// The grammar is tables of patterns, in which `%` and a letter stands for something to generate.
// `@z` is zero, but the compiler cannot know that, so a value built on it is computed at run time.
#include "tests/property/generator.h"

#include <algorithm>
#include <map>
#include <random>
#include <string_view>

namespace corescope::test {
namespace {

using Patterns = std::vector<std::string_view>;

struct Rule {
  Patterns leaves;
  Patterns branches = {};
};

// clang-format off
const std::map<char, Rule> rules = {
    {'c', {{"0", "1", "2", "3", "7", "8", "31", "32", "63", "64", "65", "100", "127", "128", "255",
            "256", "32768", "65535", "2147483647", "2147483648", "4294967295", "4294967296",
            "9223372036854775807", "0x8000000000000000", "0xffffffffffffffff", "0x123456789abcdef0",
            "(-1)", "(-2)", "(-7)", "(-128)", "(-129)", "(-2147483648)", "(-9223372036854775807 - 1)"}}},
    {'n', {{"0", "1", "2", "3", "5", "7", "8", "9", "16", "17"}}},
    {'w', {{"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"}}},
    {'o', {{"+", "-", "*", "/", "%%", "&", "|", "^", "<<", ">>"}}},
    {'r', {{"==", "!=", "<", "<=", ">", ">="}}},
    {'v', {{"$a", "$b", "$narrow"}}},
    {'u', {{"$s", "$t"}}},
    {'q', {{R"("")", R"("a")", R"("ab")", R"("abcdefg")", R"("abcdefgh")", R"("abcdefghi")",
            R"("b\xff\x80")", R"("a rather long string, which is of more than sixty-four bytes in all")"}}},
    {'I', {{"%c", "(@z + %c)", "(@z + %c)", "%v", "%v", "$pair.0"},
           {"(%I %o %I)", "(%I %o %I)", "(%I %o %I)", "(%I %o %c)", "(-%I)", "(~%I)", "((%w)%I)",
            "((%w)%I)", "((int64)%B)", "(%B ? %I : %I)", "(%v++)", "(--%v)", "%T.0", "%u[%i]",
            "strlen(%S)", "%f(%I, %S)", "%m", "({ %v = %I; %I })", "((uint8[8])(uint64)%I)[%I & 7]",
            "((int16[4])(int64)%I)[%I & 3]"}}},
    {'i', {{"(@z + %n)", "(%v & 15)"}}},
    {'B', {{"true", "false", "(%v %r %c)", "((bool)%v)"},
           {"(%I %r %I)", "(%I %r %I)", "(%S %r %S)", "(%B && %B)", "(%B || %B)", "(!%B)",
            "(%T == %T)", "strcontains(%S, %q)", "(%S ~ \"a*[c-h]?\")", "(strncmp(%S, %S, %n) == 0)"}}},
    {'S', {{"%q", "%u", "%u", "$pair.1"},
           {"concat(%S, %S)", "substr(%S, %i, %i)", "(%B ? %S : %S)", "%T.1", "str(%S, %n)",
            "({ %u = %S; %S })", "errno_name(%I)"}}},
    {'T', {{"$pair"}, {"(%I, %S)", "(%B ? %T : %T)"}}},
    // Statements.
    {'X', {{"%v = %I;", "%v %o= %I;", "%u = %S;", "$pair = %T;", "%M", "%M", "%M", "%M",
            R"(printf("%%d %%s\n", %I, %S);)", R"(printf("%%x %%u\n", %I, %I);)", "print((%T, %B));",
            R"(printf("%%r\n", buf(%S, %i));)", R"(printf("%%.2f\n", %I / 3.0);)"},
           {"if (%B) {\n%X\n%X\n}", "if (%B) {\n%X\n} else {\n%X\n}", "if (%B && %B) { %J }",
            "for (%L : %i..%i) {\n%l\n%v += %L;\n}", "unroll (2) {\n%X\n}",
            "%L = 0; while (%L++ < 4 && %B) {\n%l\n}"}}},
};

const Patterns keys = {"", "[%I]", "[%I & 7]", "[(uint8)%I]", "[%B]", "[%S]", "[%I & 1, %S]", "[tid]"};

// `#` is the map with a key, and `@` the map alone.
struct MapKind {
  Patterns statements;  // the first gives the map its type
  std::string_view number;
};
const std::vector<MapKind> map_kinds = {
    {{"# = %I;", "# += %I;", "#++;", "$a = #--;", "# ^= %I;"}, "#"},
    {{"# = %I;", "$b = ++#;"}, "#"},
    {{"# = %S;", "%u = #;"}, "strlen(#)"},
    {{"# = %T;", "$pair = #;"}, "#.0"},
    {{"# = count();"}, "((int64)#)"},
    {{"# = sum(%I);"}, "((int64)#)"},
    {{"# = min(%I);"}, "((int64)#)"},
    {{"# = max((uint64)%I);"}, "((int64)#)"},
    {{"# = avg(%I);"}, "((int64)#)"},
    {{"# = stats(%I);"}, "%I"},
    {{"# = hist(%I);"}, "%I"},
    {{"# = hist((uint64)%I, 3);"}, "%I"},
    {{"# = lhist(%I, -10, 130, 7);"}, "%I"},
    {{"# = dwell(%B ? Up : Down);", "# = dwell();", "# = dwell(Up);"}, "((int64)(#.state == Up))"},
};
// clang-format on

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed), suffix_(std::to_string(seed)) {}

  RandomProgram program() {
    RandomProgram result;
    for (uint64_t count = 1 + below(3); count > 0; --count) result.definitions += add_map();
    in_function_ = true;
    result.definitions += "fn f" + suffix_ + "($number, $text) {\n" + variables() +
                          expand("$b = $number; $t = $text;\n%X\nreturn %I;\n}\n", 1);
    in_function_ = false;
    result.definitions += "begin {\n" + variables();
    result.blocks = "PROBE {\n" + variables();
    for (const RandomMap& map : maps_) {
      bool is_first_used_in_probe = map.key == "[tid]" || below(2) == 0;
      std::string& text = is_first_used_in_probe ? result.blocks : result.definitions;
      text += use(map, map.kind.statements[0], 0) + "\n";
    }
    result.definitions += "}\n";
    result.blocks += rest_of_block("%X\n", 2 + below(4));
    // The tid of user space is not the probe's, so it must leave the maps with that key alone.
    const bool has_tid_key =
        std::ranges::any_of(maps_, [](const RandomMap& map) { return map.key == "[tid]"; });
    for (const std::string head : {"INTERVAL", "SIGNAL"}) {
      if (has_tid_key || below(3) == 0) continue;
      result.blocks += head + " {\n" + variables();
      result.blocks += rest_of_block("%M\n$a += %m;\n", 1 + below(3));
    }
    return result;
  }

 private:
  struct RandomMap {
    std::string name;
    std::string_view key;
    const MapKind& kind;
  };

  uint64_t below(uint64_t bound) { return random_() % bound; }
  template <typename T>
  const T& any(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }

  std::string rest_of_block(std::string_view statement, uint64_t count) {
    std::string text;
    for (; count > 0; --count) text += expand(statement, 3);
    return text + "print((" + suffix_ + ", $a, $b, $narrow, $s, $t, $pair));\n}\n";
  }

  std::string add_map() {
    std::string name = "@m" + suffix_ + "_" + std::to_string(maps_.size());
    maps_.push_back({name, any(keys), any(map_kinds)});
    // Thread ids and times differ from run to run, so such maps are read but not printed.
    bool is_hidden = maps_.back().key == "[tid]" || &maps_.back().kind == &map_kinds.back();
    return is_hidden ? "global " + name + ";\n" : "";
  }

  std::string variables() {
    return expand(
        "$a = @z + %c; $b = %c; let $narrow: %w = 1; $s = %q; $t = %q; $pair = (%c, %q);\n", 0);
  }

  std::string use(const RandomMap& map, std::string_view pattern, int depth) {
    std::string text;
    for (char letter : pattern) {
      if (letter == '#') {
        text += map.name + std::string(map.key);
      } else {
        text += letter == '@' ? map.name : std::string(1, letter);
      }
    }
    return expand(text, depth);
  }

  std::string map_statement(int depth) {
    const RandomMap& map = any(maps_);
    if (below(4) != 0) return use(map, any(map.kind.statements), depth);
    if (map.key.empty() || map.key == "[tid]") return use(map, "$b = (int64)delete(#);", depth);
    // The order of a loop over a map is not defined, so the body must not depend on it.
    Patterns whole = {"delete(#);",
                      "clear(@);",
                      "zero(@);",
                      "$a = len(@);",
                      "$b = (int64)delete(#);",
                      "for ($entry : @) { $a += ($entry.0, 1) == ($entry.0, 1); }"};
    if (map.key.find("%S") == std::string_view::npos) {
      whole.emplace_back("for ($entry : @) { $b ^= $entry.0 * 3; }");
    }
    if (map.kind.number == "#") whole.emplace_back("for ($entry : @) { $a += $entry.1; }");
    return use(map, any(whole), depth);
  }

  std::string map_number(int depth) {
    const RandomMap& map = any(maps_);
    if (map.key.empty() || below(3) != 0) return use(map, map.kind.number, depth);
    std::string key(map.key.substr(1, map.key.size() - 2));
    return use(map, "((int64)has_key(@, (" + key + ")))", depth);
  }

  std::string loop_body(int depth) {
    ++loops_;
    std::string body = expand("%X\n", depth) + (below(2) == 0 ? expand("if (%B) { %J }", 1) : "");
    --loops_;
    return body;
  }

  std::string jump() {
    if (loops_ > 0 && below(4) != 0) return below(2) == 0 ? "break;" : "continue;";
    return in_function_ ? expand("return %I;", 0) : "return;";
  }

  std::string symbol(char letter, int depth, const std::string& counter) {
    switch (letter) {
      case '%':
        return "%";
      case 'M':
        return map_statement(depth);
      case 'm':
        return map_number(depth);
      case 'f':
        return in_function_ ? "first" : "f" + suffix_;
      case 'L':
        return counter;
      case 'l':
        return loop_body(depth);
      case 'J':
        return jump();
      default:
        break;
    }
    const Rule& rule = rules.at(letter);
    bool branches = depth > 0 && !rule.branches.empty() && below(letter == 'X' ? 2 : 3) != 0;
    return expand(any(branches ? rule.branches : rule.leaves), depth - 1);
  }

  std::string expand(std::string_view pattern, int depth) {
    std::string counter = "$i" + std::to_string(++counters_);
    std::string text;
    for (size_t i = 0; i < pattern.size(); ++i) {
      text += pattern[i] == '%' ? symbol(pattern[++i], depth, counter) : std::string(1, pattern[i]);
    }
    return text;
  }

  std::mt19937_64 random_;
  std::string suffix_;
  std::vector<RandomMap> maps_;
  bool in_function_ = false;
  int loops_ = 0;
  int counters_ = 0;
};

}  // namespace

RandomProgram generate_program(uint64_t seed) { return Generator(seed).program(); }

std::string assemble_script(const std::vector<RandomProgram>& programs, uint64_t seed) {
  const Patterns string_sizes = {"72", "77", "200", "1024"};
  std::mt19937_64 random(seed);
  std::string script = "config = { max_map_keys = 512; max_strlen = " +
                       std::string(string_sizes[random() % string_sizes.size()]) + " }\n" +
                       "enum Way { Up, Down }\n"
                       "fn first($number, $text) { return $number; }\n"
                       "begin { @z = 0; }\n";
  for (const RandomProgram& program : programs) script += program.definitions;
  for (const RandomProgram& program : programs) script += program.blocks;
  return script;
}

}  // namespace corescope::test
