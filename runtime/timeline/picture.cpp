// The file holds the timeline twice. A drawing of the whole run serves viewers that run no
// JavaScript. A list of the slices serves timeline.js, which draws any part of the run.
//
// Both have a limit. Past it, neighbouring short slices are merged into a *block*, which keeps the
// time and the number of slices in each state but not their order. A block is drawn as a stack of
// its states' shares, so a thread that runs a third of the time looks one third green.
#include "runtime/timeline/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <span>
#include <unordered_map>
#include <utility>

#include "runtime/output/escape.h"
#include "runtime/output/viewer_files.h"
#include "runtime/timeline/states.h"

namespace corescope {
namespace {

// In pixels.
constexpr size_t picture_width = 1200;
constexpr size_t plot_left = 190;
constexpr size_t plot_width = 990;
constexpr size_t line_height = 20;
constexpr size_t bar_height = 16;
constexpr size_t letter_width = 7;  // a little more than the average

constexpr size_t most_tracks = 2000;
constexpr size_t most_drawn_shares = 10'000;
constexpr size_t most_listed_shares = 1'500'000;
constexpr size_t most_drawn_arrows = 200;  // more would hide the slices
constexpr size_t most_listed_arrows = 500'000;
constexpr size_t bytes_in_one_list = 1 << 20;  // XML parsers limit the length of a text

// The part of a block that is in one state.
struct Share {
  size_t state = 0;
  uint64_t time = 0;
  uint64_t slices = 0;
};

using SliceBlock = std::span<const Slice>;

// Visits blocks that each last at most `longest` or are a single slice.
void for_each_block(const Track& track, uint64_t longest,
                    const std::function<void(SliceBlock, const std::vector<Share>&)>& visit) {
  std::vector<Share> shares;
  for (SliceBlock rest = track.slices; !rest.empty();) {
    shares.clear();
    size_t count = 0;
    do {
      const size_t state = rest[count].state;
      auto share = shares.begin();
      while (share != shares.end() && share->state < state) ++share;
      if (share == shares.end() || share->state != state) share = shares.insert(share, {state});
      share->time += rest[count].duration;
      ++share->slices;
    } while (++count < rest.size() && rest[count].end() - rest.front().start <= longest);
    visit(rest.first(count), shares);
    rest = rest.subspan(count);
  }
}

// 1500 gives "1.5 µs".
std::string time_label(uint64_t nanoseconds) {
  const auto time = static_cast<double>(nanoseconds);
  if (time >= 1e9) return fmt::format("{:g} s", time / 1e9);
  if (time >= 1e6) return fmt::format("{:g} ms", time / 1e6);
  return time >= 1e3 ? fmt::format("{:g} µs", time / 1e3) : fmt::format("{:g} ns", time);
}

// As much of the text as fits, with an ellipsis if that is not all. Nothing if hardly a letter
// fits.
std::string fitted_to(double pixels, const std::string& text) {
  std::vector<size_t> starts;  // of its characters, which are in UTF-8
  for (size_t i = 0; i < text.size(); ++i) {
    if ((static_cast<unsigned char>(text[i]) & 0xc0) != 0x80) starts.push_back(i);
  }
  const auto room = static_cast<size_t>(std::max(pixels, 0.0) / letter_width);
  if (starts.size() <= room) return text;
  return room >= 3 ? text.substr(0, starts[room - 1]) + "…" : "";
}

// Writes a list for timeline.js, in as many <metadata> elements as it takes.
class MetadataList {
 public:
  explicit MetadataList(Sink& sink) : sink_(sink) { sink_.write("<metadata>"); }

  template <typename... Values>
  void add(fmt::format_string<Values...> format, Values&&... values) {
    if (bytes_ > bytes_in_one_list) {
      sink_.write("</metadata>\n<metadata>");
      bytes_ = 0;
    }
    const size_t before = sink_.buffer().size();
    fmt::format_to(std::back_inserter(sink_.buffer()), format, std::forward<Values>(values)...);
    bytes_ += sink_.buffer().size() - before;
    sink_.commit();
  }

  void close() { sink_.write("</metadata>"); }

 private:
  Sink& sink_;
  size_t bytes_ = 0;
};

class Picture {
 public:
  Picture(const Timeline& timeline, Sink& sink)
      : timeline_(timeline), sink_(sink), end_(std::max<uint64_t>(timeline.end, 1)) {
    choose_tracks();
    choose_arrows();
    drawn_block_ = block_length(end_ / plot_width, most_drawn_shares);
    if (slices_ > most_listed_shares) listed_block_ = block_length(1000, most_listed_shares);
  }

  void write() {
    const std::string header = legend() + axis();
    const size_t header_height = y_;
    const std::vector<std::string> remarks = remarks_to_show();
    const size_t rows = timeline_.groups.size() + shown_.size() + remarks.size();
    put(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" data-end="{2}" data-most-arrows="{3}">
{4}<marker id="head" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L6 3L0 6z" fill="#222"/></marker>
<g id="still"><rect width="100%" height="100%" fill="white"/>
)",
        picture_width, header_height + rows * line_height + 10, end_, most_drawn_arrows,
        viewer_element("timeline/timeline.css"));
    for (const std::string& remark : remarks) {
      put(R"(<text class="remark" x="10" y="{}">{}</text>)"
          "\n",
          next_line() + 14, xml_text(remark));
    }
    for (const TrackGroup& group : timeline_.groups) write_group(group);
    write_arrows();
    list_labels();
    put(R"(<g id="header">{}</g></g>)"
        "\n{}</svg>\n",
        header, viewer_element("timeline/timeline.js"));
  }

 private:
  template <typename... Values>
  void put(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(sink_.buffer()), format, std::forward<Values>(values)...);
    sink_.commit();
  }

  size_t next_line() { return std::exchange(y_, y_ + line_height); }
  double pixels(uint64_t time) const {
    return plot_width * static_cast<double>(time) / static_cast<double>(end_);
  }

  // If there are too many tracks, each group keeps its first ones, and a small group all of them.
  void choose_tracks() {
    for (const TrackGroup& group : timeline_.groups) tracks_ += group.tracks.size();
    std::vector<size_t> kept(timeline_.groups.size());
    for (size_t left = std::min(tracks_, most_tracks); left > 0;) {
      for (size_t group = 0; group < kept.size() && left > 0; ++group) {
        if (kept[group] == timeline_.groups[group].tracks.size()) continue;
        ++kept[group];
        --left;
      }
    }
    for (size_t group = 0; group < kept.size(); ++group) {
      for (const Track& track : std::span(timeline_.groups[group].tracks).first(kept[group])) {
        places_[track.id].number = shown_.size();
        shown_.push_back(&track);
        slices_ += track.slices.size();
      }
    }
  }

  void choose_arrows() {
    for (const Arrow& arrow : timeline_.arrows) {
      if (!places_.contains(arrow.from.track) || !places_.contains(arrow.to.track)) continue;
      if (arrows_.size() == most_listed_arrows) {
        lacks_arrows_ = true;
        return;
      }
      arrows_.push_back(&arrow);
    }
  }

  // The least length of a block, from `shortest` up, that leaves at most so many shares.
  uint64_t block_length(uint64_t shortest, size_t most_shares) const {
    if (slices_ <= most_shares) return 0;
    for (uint64_t length = std::max<uint64_t>(shortest, 1);; length *= 2) {
      size_t count = 0;
      for (const Track* track : shown_) {
        for_each_block(*track, length,
                       [&](SliceBlock, const auto& shares) { count += shares.size(); });
      }
      if (count <= most_shares || length >= end_) return length;
    }
  }

  std::vector<std::string> remarks_to_show() const {
    std::vector<std::string> remarks;
    if (shown_.size() < tracks_) {
      remarks.push_back(
          fmt::format("The {} least busy tracks are left out; -f perfetto has them all.",
                      tracks_ - shown_.size()));
    }
    if (listed_block_ != 0) {
      remarks.push_back(fmt::format(
          "Slices under {} are merged even when zoomed in; -f perfetto has each of them.",
          time_label(listed_block_)));
    }
    if (lacks_arrows_) {
      remarks.push_back(fmt::format("The arrows after {} are left out; -f perfetto has them all.",
                                    time_label(arrows_.back()->to.time)));
    }
    remarks.insert(remarks.end(), timeline_.warnings.begin(), timeline_.warnings.end());
    return remarks;
  }

  // The title, and each state that occurs with its total time.
  std::string legend() {
    std::string merged;
    if (drawn_block_ != 0) {
      merged = fmt::format("Slices under {} are merged, and drawn as stacked shares.",
                           time_label(drawn_block_));
    }
    std::string out =
        fmt::format(R"(<text x="10" y="20" class="title">{} slice{} on {} track{}, over {}</text>)"
                    R"(<text id="merged" class="note" x="{}" y="20" text-anchor="end">{}</text>)"
                    "\n",
                    slices_, slices_ == 1 ? "" : "s", shown_.size(), shown_.size() == 1 ? "" : "s",
                    time_label(end_), plot_left + plot_width, merged);
    y_ = 30;
    for (const TrackGroup& group : timeline_.groups) {
      std::vector<uint64_t> totals(group.states.size());
      for (const Track& track : group.tracks) {
        for (const Slice& slice : track.slices) totals[slice.state] += slice.duration;
      }
      out += fmt::format(R"(<g class="legend"><text x="10" y="{}">{}</text>)", y_ + 12,
                         xml_text(group.name));
      const std::vector<StateKind> kinds = kinds_of(group.states);
      size_t x = plot_left;
      for (size_t state = 0; state < totals.size(); ++state) {
        const std::string& name = group.states[state];
        // A state that does not occur takes its colour too, so that runs of one script look alike.
        const std::string& colour = colours_.of(name);
        if (totals[state] == 0) continue;
        const std::string label = fmt::format("{} {}", name, time_label(totals[state]));
        const size_t width = 28 + letter_width * label.size();
        if (x > plot_left && x + width > picture_width) {
          x = plot_left;
          next_line();
        }
        out += fmt::format(
            R"(<rect x="{}" y="{}" width="12" height="12" fill="{}" data-number="{}" data-state="{}" data-ink="{}" data-quiet="{}"/><text x="{}" y="{}">{}</text>)",
            x, y_ + 2, colour, state, xml_text(name), ink_on(colour),
            kinds[state] == StateKind::quiet, x + 16, y_ + 12, xml_text(label));
        x += width;
      }
      out += "</g>\n";
      next_line();
    }
    return out;
  }

  // Ticks stand at multiples of 1, 2 or 5 times a power of ten.
  std::string axis() {
    constexpr uint64_t most_ticks = 10;
    uint64_t step = 1;
    for (size_t i = 0; end_ / step > most_ticks; ++i) step = i % 3 == 1 ? step / 2 * 5 : step * 2;
    y_ += 4;
    std::string out =
        fmt::format(R"svg(<g id="axis" transform="translate({} {})">)svg", plot_left, next_line());
    for (uint64_t time = 0; time <= end_; time += step) {
      out += fmt::format(R"(<text x="{0:.1f}" y="11">{1}</text><path d="M{0:.1f} 14v6"/>)",
                         pixels(time), time == 0 ? "0" : time_label(time));
    }
    return out + "</g>\n";
  }

  void write_group(const TrackGroup& group) {
    put(R"(<g class="map"><text class="title" x="10" y="{}">{}</text>)"
        "\n",
        next_line() + 14, xml_text(group.name));
    for (const Track& track : group.tracks) {
      if (!places_.contains(track.id)) break;
      const size_t y = places_.at(track.id).y = next_line();
      put(R"svg(<g class="track" transform="translate({} {})"><text x="-{}" y="12"><title>{}</title>{}</text>)svg"
          "\n",
          plot_left, y, plot_left - 18, xml_text(track.name),
          xml_text(fitted_to(plot_left - 22, track.name)));
      draw_track(group, track);
      list_track(track);
      put("</g>\n");
    }
    put("</g>\n");
  }

  void draw_track(const TrackGroup& group, const Track& track) {
    put(R"(<g class="slices">)");
    for_each_block(track, drawn_block_, [&](SliceBlock block, const std::vector<Share>& shares) {
      const uint64_t start = block.front().start;
      const uint64_t length = block.back().end() - start;
      double y = 0;
      for (const Share& share : shares) {
        const std::string& state = group.states[share.state];
        const double height =
            bar_height * static_cast<double>(share.time) / static_cast<double>(length);
        put(R"(<rect x="{:.3f}" y="{:.3g}" width="{:.4g}" height="{:.3g}" fill="{}"><title>{} for {}{}</title></rect>)"
            "\n",
            pixels(start), y, pixels(length), height, colours_.of(state), xml_text(state),
            time_label(share.time),
            block.size() > 1 ? fmt::format(", in {} merged slices", share.slices) : "");
        y += height;
      }
      if (block.size() == 1) draw_label(group, block.front());
    });
    put("</g>");
  }

  void draw_label(const TrackGroup& group, const Slice& slice) {
    const std::string text = fitted_to(pixels(slice.duration) - 4, timeline_.labels[slice.label]);
    if (text.empty()) return;
    put(R"(<text x="{:.1f}" y="12" fill="{}">{}</text>)"
        "\n",
        pixels(slice.start) + 3, ink_on(colours_.of(group.states[slice.state])), xml_text(text));
  }

  // Lists the track from time 0 on, as words of four forms:
  //
  //   500          nothing for 500 ns
  //   500:2        a slice in the state number 2
  //   500:2:0:4    the same, with the label number 4
  //   500:2:7      a block's share of that state, merged from 7 slices
  void list_track(const Track& track) {
    MetadataList list(sink_);
    uint64_t listed_until = 0;
    for_each_block(track, listed_block_, [&](SliceBlock block, const std::vector<Share>& shares) {
      if (block.front().start > listed_until) list.add("{} ", block.front().start - listed_until);
      listed_until = block.front().start;
      for (const Share& share : shares) {
        if (block.size() > 1) {
          list.add("{}:{}:{} ", share.time, share.state, share.slices);
        } else if (block.front().label != 0) {
          list.add("{}:{}:0:{} ", share.time, share.state, listed_label(block.front().label));
        } else {
          list.add("{}:{} ", share.time, share.state);
        }
        listed_until += share.time;
      }
    });
    list.close();
  }

  // The file has only the labels that its slices use, so it numbers them anew.
  size_t listed_label(uint32_t label) {
    const auto [place, is_new] = label_numbers_.try_emplace(label, listed_labels_.size());
    if (is_new) listed_labels_.push_back(label);
    return place->second;
  }

  void list_labels() {
    put(R"(<g id="labels">)");
    MetadataList list(sink_);
    for (const uint32_t label : listed_labels_) list.add("{}\n", xml_text(timeline_.labels[label]));
    list.close();
    put("</g>\n");
  }

  // The word "3,500,8,20" is an arrow from the track number 3 at 500 ns to number 8, 20 ns later.
  void write_arrows() {
    put(R"svg(<g id="arrows" transform="translate({} {})">)svg", plot_left, bar_height / 2);
    if (arrows_.size() <= most_drawn_arrows) {
      for (const Arrow* arrow : arrows_) {
        put(R"(<path class="arrow" d="M{:.2f} {}L{:.2f} {}"/>)"
            "\n",
            pixels(arrow->from.time), places_.at(arrow->from.track).y, pixels(arrow->to.time),
            places_.at(arrow->to.track).y);
      }
    }
    MetadataList list(sink_);
    for (const Arrow* arrow : arrows_) {
      list.add("{},{},{},{} ", places_.at(arrow->from.track).number, arrow->from.time,
               places_.at(arrow->to.track).number,
               static_cast<int64_t>(arrow->to.time - arrow->from.time));
    }
    list.close();
    put("</g>\n");
  }

  struct TrackPlace {
    size_t number = 0;  // its index in shown_
    size_t y = 0;
  };

  const Timeline& timeline_;
  Sink& sink_;
  uint64_t end_;
  std::vector<const Track*> shown_;
  std::unordered_map<uint32_t, TrackPlace> places_;  // of those, by their ids
  std::vector<const Arrow*> arrows_;
  bool lacks_arrows_ = false;
  std::vector<uint32_t> listed_labels_ = {0};
  std::unordered_map<uint32_t, size_t> label_numbers_;  // their places in that list
  size_t tracks_ = 0;
  size_t slices_ = 0;                            // of the tracks that are shown
  uint64_t drawn_block_ = 0, listed_block_ = 0;  // the longest block of each copy
  StateColours colours_;
  size_t y_ = 0;
};

}  // namespace

void write_timeline_picture(const Timeline& timeline, Sink& sink) {
  Picture(timeline, sink).write();
}

}  // namespace corescope
