// Turns the fenced blocks of a Markdown page into script cases. docs/testing.md has the convention.
#include <algorithm>
#include <set>
#include <sstream>

#include "tests/harness/script_case.h"

namespace corescope::test {
namespace {

struct Block {
  int line = 0;
  std::string language;
  std::set<std::string> words;
  std::vector<std::string> lines;
};

std::vector<Block> fenced_blocks(std::string_view page) {
  std::vector<Block> blocks;
  bool is_inside = false;
  int number = 0;
  for (const std::string& line : lines(page)) {
    ++number;
    if (!line.starts_with("```")) {
      if (is_inside) blocks.back().lines.push_back(line);
      continue;
    }
    is_inside = !is_inside;
    if (!is_inside) continue;
    Block& block = blocks.emplace_back();
    block.line = number;
    std::istringstream words(line.substr(3));
    words >> block.language;
    for (std::string word; words >> word;) block.words.insert(word);
  }
  return blocks;
}

class Example {
 public:
  explicit Example(const Block& block) : block_(block) {
    for (const std::string& word : block.words) {
      if (word != "check" && word != "exact" && word != "fails" && word != "replay")
        add("needs", word);
    }
    case_.line = block.line;
    add("expect-status", "0");
  }

  // A script is run if it says what it prints or opens with `begin`. Any other is only checked,
  // since it could read the strings and stacks of the whole machine.
  ScriptCase script() {
    constexpr std::string_view mark = "// prints: ";
    for (const std::string& line : block_.lines) {
      case_.script += line + "\n";
      if (size_t at = line.find(mark); at != std::string::npos) {
        add("expect", line.substr(at + mark.size()));
      }
    }
    bool runs =
        !has("check") && (case_.script.starts_with("begin") || !case_.all("expect").empty());
    add("needs", "root");
    if (has("replay")) {
      return finish(true, R"(corescope --replay recordings/workloads.dat "$SCRIPT")");
    }
    return finish(runs, std::string(R"(corescope --unsafe "$SCRIPT" )") +
                            (runs ? "--duration 0.3" : "--check -c true"));
  }

  ScriptCase console() {
    read_transcript();
    bool is_privileged = case_.script.find("sudo ") != std::string::npos;
    if (is_privileged) add("needs", "root");
    case_.script.insert(0, has("check") ? "sudo() { \"$@\" --check; }\n" : "sudo() { \"$@\"; }\n");
    add("command", "export HOME=$PWD PATH=$PWD/scripts:$PATH");
    if (!is_privileged) add("command", "((EUID)) || drop='setpriv --bounding-set=-all'");
    return finish(!has("check") || !is_privileged, R"($drop bash -e -o pipefail "$SCRIPT" 2>&1)");
  }

 private:
  [[nodiscard]] bool has(const char* word) const { return block_.words.contains(word); }
  void add(const char* name, const std::string& value) {
    case_.directives.push_back({.line = block_.line, .name = name, .label = "", .value = value});
  }

  // Commands go to the script, and what they are shown to print becomes expectations.
  void read_transcript() {
    bool continues = false;
    bool is_whole = true;
    for (const std::string& line : block_.lines) {
      if (continues || line.starts_with("$ ")) {
        case_.script += line.substr(continues ? 0 : 2) + "\n";
        continues = line.ends_with('\\') || std::ranges::count(case_.script, '\'') % 2 == 1;
      } else if (line == "...") {
        is_whole = false;
      } else if (has("exact") && !line.empty()) {
        add("expect", line);
      }
    }
    if (case_.script.empty()) throw std::runtime_error("a console block has no command");
    if (has("exact") && is_whole) add("expect-nothing-else", "");
  }

  ScriptCase finish(bool runs, const std::string& command) {
    add("command", (has("fails") ? "! " : "") + command);
    case_.name = std::to_string(block_.line) + (runs ? " runs" : " is checked");
    return case_;
  }

  const Block& block_;
  ScriptCase case_;
};

}  // namespace

std::vector<ScriptCase> parse_examples(std::string_view page) {
  std::vector<ScriptCase> cases;
  for (const Block& block : fenced_blocks(page)) {
    if (block.words.contains("answer")) continue;  // tests/cases/course runs those
    if (block.language == "corescope") cases.push_back(Example(block).script());
    if (block.language == "console") cases.push_back(Example(block).console());
  }
  return cases;
}

}  // namespace corescope::test
