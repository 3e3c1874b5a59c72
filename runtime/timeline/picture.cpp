// The file holds the timeline twice. A drawing of the whole run serves viewers that run no
// JavaScript. A list of the slices serves the script of viewer.h, which draws any part of the run.
//
// Both have a limit. Past it, neighbouring short slices are merged into a *block*, which keeps the
// time and the number of slices in each state but not their order. A block is drawn as a stack of
// its states' shares, so a thread that runs a third of the time looks one third green.
#include "runtime/timeline/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <map>
#include <span>
#include <utility>

#include "runtime/output/escape.h"
#include "runtime/timeline/viewer.h"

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
constexpr size_t shares_in_one_list = 100'000;  // XML parsers limit the length of a text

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

// The first seven are those of Okabe and Ito, which colour-blind readers can tell apart.
std::string state_colour(size_t index) {
  constexpr std::array first{"#009e73", "#e69f00", "#56b4e9", "#d55e00",
                             "#cc79a7", "#f0e442", "#0072b2"};
  return index < first.size() ? first.at(index)
                              : fmt::format("hsl({}, 55%, 60%)", index * 137 % 360);
}

class Picture {
 public:
  Picture(const Timeline& timeline, Sink& sink)
      : timeline_(timeline), sink_(sink), end_(std::max<uint64_t>(timeline.end, 1)) {
    choose_tracks();
    drawn_block_ = block_length(end_ / plot_width, most_drawn_shares);
    if (slices_ > most_listed_shares) listed_block_ = block_length(1000, most_listed_shares);
  }

  void write() {
    const std::string header = legend() + axis();
    const size_t header_height = y_;
    const std::vector<std::string> remarks = remarks_to_show();
    const size_t rows = timeline_.groups.size() + shown_.size() + remarks.size();
    put(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" data-end="{2}" data-left="{3}" data-width="{4}" data-bar="{5}">
{6}<rect width="100%" height="100%" fill="white"/>
)",
        picture_width, header_height + rows * line_height + 10, end_, plot_left, plot_width,
        bar_height, timeline_style);
    for (const std::string& remark : remarks) {
      put(R"(<text class="remark" x="10" y="{}">{}</text>)"
          "\n",
          next_line() + 14, xml_text(remark));
    }
    for (const TrackGroup& group : timeline_.groups) write_group(group);
    put(R"(<g id="header"><rect width="100%" height="{}" fill="white"/>)"
        "\n{}</g>\n{}</svg>\n",
        header_height, header, timeline_script);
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

  // If there are too many tracks, those with the most slices stay.
  void choose_tracks() {
    for (const TrackGroup& group : timeline_.groups) {
      for (const Track& track : group.tracks) shown_.push_back(&track);
    }
    tracks_ = shown_.size();
    std::ranges::sort(shown_, std::greater(),
                      [](const Track* track) { return track->slices.size(); });
    shown_.resize(std::min(tracks_, most_tracks));
    std::ranges::sort(shown_);
    for (const Track* track : shown_) slices_ += track->slices.size();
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
      remarks.push_back(fmt::format(
          "The {} tracks with the fewest slices are left out; -f perfetto has them all.",
          tracks_ - shown_.size()));
    }
    if (listed_block_ != 0) {
      remarks.push_back(fmt::format(
          "Slices under {} are merged even when zoomed in; -f perfetto has each of them.",
          time_label(listed_block_)));
    }
    remarks.insert(remarks.end(), timeline_.warnings.begin(), timeline_.warnings.end());
    return remarks;
  }

  // The title, and each state with its total time. States of the same name share a colour.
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
      size_t x = plot_left;
      for (size_t state = 0; state < totals.size(); ++state) {
        const std::string& name = group.states[state];
        colours_.try_emplace(name, state_colour(colours_.size()));
        const std::string label = fmt::format("{} {}", name, time_label(totals[state]));
        const size_t width = 28 + letter_width * label.size();
        if (x > plot_left && x + width > picture_width) {
          x = plot_left;
          next_line();
        }
        out += fmt::format(
            R"(<rect x="{}" y="{}" width="12" height="12" fill="{}" data-state="{}" data-total="{}"/><text x="{}" y="{}">{}</text>)",
            x, y_ + 2, colours_.at(name), xml_text(name), totals[state], x + 16, y_ + 12,
            xml_text(label));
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
      if (!std::ranges::binary_search(shown_, &track)) continue;
      // The inner <svg> clips a name that is too long.
      put(R"svg(<g class="track" transform="translate({0} {1})"><svg x="-{2}" width="{3}" height="{4}"><text y="12"><title>{5}</title>{5}</text></svg><rect class="lane" width="{6}" height="{4}"/>)svg"
          "\n",
          plot_left, next_line(), plot_left - 18, plot_left - 24, bar_height, xml_text(track.name),
          plot_width);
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
            pixels(start), y, pixels(length), height, colours_.at(state), xml_text(state),
            time_label(share.time),
            block.size() > 1 ? fmt::format(", in {} merged slices", share.slices) : "");
        y += height;
      }
    });
    put("</g>");
  }

  // Lists the track from time 0 on, as words of three forms:
  //
  //   500        nothing for 500 ns
  //   500:2      a slice in the state number 2
  //   500:2:7    a block's share of that state, merged from 7 slices
  void list_track(const Track& track) {
    put("<metadata>");
    uint64_t listed_until = 0;
    size_t count = 0;
    for_each_block(track, listed_block_, [&](SliceBlock block, const std::vector<Share>& shares) {
      if (block.front().start > listed_until) put("{} ", block.front().start - listed_until);
      listed_until = block.front().start;
      for (const Share& share : shares) {
        if (block.size() == 1) {
          put("{}:{} ", share.time, share.state);
        } else {
          put("{}:{}:{} ", share.time, share.state, share.slices);
        }
        listed_until += share.time;
        if (++count % shares_in_one_list == 0) put("</metadata>\n<metadata>");
      }
    });
    put("</metadata>");
  }

  const Timeline& timeline_;
  Sink& sink_;
  uint64_t end_;
  std::vector<const Track*> shown_;  // sorted by address
  size_t tracks_ = 0;
  size_t slices_ = 0;                            // of the tracks that are shown
  uint64_t drawn_block_ = 0, listed_block_ = 0;  // the longest block of each copy
  std::map<std::string, std::string> colours_;   // by the state's name
  size_t y_ = 0;
};

}  // namespace

void write_timeline_picture(const Timeline& timeline, Sink& sink) {
  Picture(timeline, sink).write();
}

}  // namespace corescope
