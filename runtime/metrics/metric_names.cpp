#include "runtime/metrics/metric_names.h"

#include <cctype>

#include "system/base/text.h"

namespace corescope {
namespace {

constexpr std::pair<std::string_view, std::string_view> spellings[] = {
    {"ns", "nsecs"},           {"us", "usecs"},          {"ms", "msecs"},
    {"sec", "secs"},           {"nanoseconds", "nsecs"}, {"microseconds", "usecs"},
    {"milliseconds", "msecs"}, {"kb", "kbytes"},         {"kilobytes", "kbytes"},
    {"mb", "mbytes"},          {"megabytes", "mbytes"},  {"gb", "gbytes"},
    {"gigabytes", "gbytes"}};
// Prometheus's linter complains about these words in a name, because it reads them as a unit that
// is not a base unit, or as a metric's type.
constexpr std::string_view reserved_words =
    " s b m h d tb pb bits minutes hours days weeks counter gauge histogram summary untyped ";
constexpr std::string_view reserved_endings = " count sum bucket total ";
constexpr std::string_view reserved_labels = " le quantile state value job instance ";

bool is_among(std::string_view words, const std::string& word) {
  return words.find(' ' + word + ' ') != std::string_view::npos;
}

std::string snake_case(std::string_view name) {
  std::string result;
  unsigned char last = 0;
  for (unsigned char letter : name) {
    if (std::isupper(letter) != 0 && std::islower(last) != 0) result += '_';
    result += std::isalnum(letter) != 0 ? static_cast<char>(std::tolower(letter)) : '_';
    last = letter;
  }
  return result;
}

}  // namespace

std::string metric_name(std::string_view map_name, std::string_view suffix) {
  std::vector<std::string> words = split(snake_case(map_name), '_');
  std::erase(words, "");
  if (words.empty()) words.emplace_back("map");
  std::string name = "corescope";
  for (std::string& word : words) {
    for (auto [spelled, better] : spellings) {
      if (word == spelled) word = better;
    }
    bool ends_name = suffix.empty() && &word == &words.back();
    bool is_reserved =
        is_among(reserved_words, word) || (ends_name && is_among(reserved_endings, word));
    name += (is_reserved ? "_map" : "_") + word;
  }
  return name.ends_with(suffix) ? name : name.append(suffix);
}

std::string label_name(std::string_view field) {
  std::string name = snake_case(field);
  return is_among(reserved_labels, name) || name.starts_with("__") ? "key_" + name : name;
}

}  // namespace corescope
