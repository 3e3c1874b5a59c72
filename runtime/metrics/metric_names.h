// Names that Prometheus accepts, and that its linter finds nothing wrong with.
#pragma once

#include <string>
#include <string_view>

namespace corescope {

// Gives the name of a map's metric. For "@readBytes" with the suffix "_total", that is
// "corescope_read_bytes_total".
std::string metric_name(std::string_view map_name, std::string_view suffix);

// Gives the name of the label for a field of a map's key.
std::string label_name(std::string_view field);

}  // namespace corescope
