#include "runtime/record/window.h"

#include "runtime/recordings/chunks.h"

namespace corescope {

bool Window::add(std::string chunk, uint64_t until) {
  bytes_ += chunk.size();
  parts_.push_back({std::move(chunk), until});
  bool is_whole = true;
  while (parts_.size() > 1) {
    const Part& oldest = parts_.front();
    const bool is_wanted = oldest.until + length_ > until;
    if (is_wanted && bytes_ <= room_) break;
    is_whole &= !is_wanted;
    if (opening_.is_needed() && !oldest.chunk.empty()) {
      opening_.take_in(recording::unpacked_content(oldest.chunk));
    }
    // A name notes only the first use that it has in a chunk, so it outlives its chunk by one.
    names_.forget_before(start_);
    start_ = oldest.until;
    bytes_ -= oldest.chunk.size();
    parts_.pop_front();
  }
  return is_whole;
}

void Window::write(PrivateFile& file) {
  const std::vector<std::string> opening = opening_.chunks(
      start_, [&](const Type& type, const Value& value) { names_.note(type, value, start_); });
  std::vector<std::string> entries = names_.all();
  recording::put_fact(entries.back(), "from", std::to_string(start_));
  for (const std::string& piece : entries) {
    file.append(recording::packed_chunk(recording::entries_tag, piece));
  }
  for (const std::string& chunk : opening) {
    file.append(recording::packed_chunk(recording::firings_tag, chunk));
  }
  for (const Part& part : parts_) file.append(part.chunk);
}

}  // namespace corescope
