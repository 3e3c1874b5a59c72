#include "system/kernel/tracepoint_format.h"

#include <traceevent/event-parse.h>

#include <algorithm>

#include "system/base/numbers.h"
#include "system/base/owned.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// The library puts an array's bounds into its type, as in "const char[16]" or "__data_loc char[]".
FormatField describe_field(const tep_format_field& parsed) {
  FormatField field{.name = parsed.name,
                    .offset = static_cast<uint32_t>(parsed.offset),
                    .size = static_cast<uint32_t>(parsed.size),
                    .is_signed = (parsed.flags & TEP_FIELD_IS_SIGNED) != 0};
  const std::string type = parsed.type;
  const size_t bracket = std::min(type.find('['), type.size());
  const std::string element = type.substr(0, bracket), bounds = type.substr(bracket);
  field.is_array = !bounds.empty();
  if (field.is_array)
    field.count = parse_number<uint32_t>(bounds.substr(1, bounds.size() - 2)).value_or(0);
  for (const std::string& word : split(element, ' ')) {
    if (word == "__data_loc") {
      field.place = FormatField::Place::from_start;
    } else if (word == "__rel_loc") {
      field.place = FormatField::Place::from_here;
    } else if (!word.empty() && word != "const" && word != "volatile" &&
               !word.starts_with("__attribute")) {
      field.element += (field.element.empty() ? "" : " ") + word;
    }
  }
  field.declaration = field.place == FormatField::Place::fixed ? element + " " + field.name + bounds
                                                               : type + " " + field.name;
  return field;
}

}  // namespace

uint32_t tracepoint_id(const std::string& text) {
  return labelled_number<uint32_t>(text, "\nID:").value_or(0);
}

TracepointFormat parse_tracepoint_format(const std::string& text) {
  // The print format is left out. It takes most of the time, and may be too new for the library.
  const std::string layout = text.substr(0, text.find("\nprint fmt:")) + "\nprint fmt: \"\"\n";
  tep_set_loglevel(TEP_LOG_NONE);
  const Owned<tep_handle, tep_free> parser(tep_alloc());
  tep_event* event = nullptr;
  tep_parse_format(parser.get(), &event, layout.data(), layout.size(), "");
  TracepointFormat format{.id = tracepoint_id(text)};
  if (event == nullptr) return format;
  for (const tep_format_field* field : {event->format.common_fields, event->format.fields}) {
    for (; field != nullptr; field = field->next) format.fields.push_back(describe_field(*field));
  }
  return format;
}

}  // namespace corescope
