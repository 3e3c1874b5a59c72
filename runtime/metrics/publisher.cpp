#include "runtime/metrics/publisher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "frontend/program/tree.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/layout.h"
#include "frontend/types/operators.h"
#include "runtime/metrics/metric_names.h"
#include "runtime/metrics/running_totals.h"
#include "runtime/metrics/server.h"
#include "runtime/output/entries.h"
#include "system/base/loadable_modules.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;

constexpr size_t series_of_a_map = 20000;
constexpr const char* lost_name = "corescope_lost_total";
constexpr const char* dropped_name = "corescope_dropped_series";

struct Shape {
  MetricType type = MetricType::Gauge;
  std::string_view suffix;
  size_t series = 1;  // for each key

  size_t most_keys() const { return series_of_a_map / std::max<size_t>(series, 1); }
};

Shape shape_of(const Type& value) {
  if (!value.is(Kind::aggregation)) return {};
  const Aggregation& aggregation = value.aggregation();
  switch (aggregation.shape()) {
    case AggregationShape::stats:
      return {MetricType::Summary, "", 2};
    case AggregationShape::histogram:
      return {MetricType::Histogram, "", aggregation.bucket_count() + 2};
    case AggregationShape::states:
      return {MetricType::Counter, "_seconds_total", aggregation.states->values.size()};
    case AggregationShape::number:
    case AggregationShape::series:
      break;
  }
  return counts_events(value) ? Shape{MetricType::Counter, "_total"} : Shape{};
}

// Every bucket is given, also the empty ones, so that histograms of any two keys or machines add
// up. The values are integers, so the largest in a bucket is one less than its end.
ClientMetric::Histogram histogram_of(const Aggregation& aggregation, const Words& cells) {
  ClientMetric::Histogram result;
  for (uint32_t i = 0; i < aggregation.bucket_count(); ++i) {
    std::optional<__int128> high = aggregation.bounds(i).high;
    double bound = high ? static_cast<double>(*high - 1) : INFINITY;
    if (i > 0 && result.bucket.back().upper_bound == bound) result.bucket.pop_back();
    result.bucket.push_back({result.sample_count += cells[i], bound});
  }
  result.sample_sum = static_cast<double>(aggregation.read(Statistic::total, cells));
  return result;
}

void add_summary(MetricFamily& family, ClientMetric metric, const Aggregation& aggregation,
                 const Words& cells) {
  if (aggregation.shape() == AggregationShape::states) {
    metric.label.push_back({"state", ""});
    for (size_t i = 0; i < aggregation.states->values.size(); ++i) {
      metric.label.back().value = aggregation.states->values[i].first;
      metric.counter.value = static_cast<double>(aggregation.state_times(cells)[i]) / 1e9;
      family.metric.push_back(metric);
    }
    return;
  }
  if (aggregation.is_histogram()) metric.histogram = histogram_of(aggregation, cells);
  if (aggregation.shape() == AggregationShape::stats) {
    metric.summary = {static_cast<uint64_t>(aggregation.read(Statistic::count, cells)),
                      static_cast<double>(aggregation.read(Statistic::total, cells))};
  }
  metric.counter.value = metric.gauge.value = static_cast<double>(aggregation.number(cells));
  family.metric.push_back(std::move(metric));
}

std::vector<ClientMetric::Label> labels_of(Renderer& renderer, const Map& map, const Value& key,
                                           NameDeduplicator& seen) {
  std::vector<Part> parts =
      is_plain_tuple(map.key) ? parts_of(map.key, key) : std::vector<Part>{{"key", map.key, key}};
  std::vector<ClientMetric::Label> labels;
  std::string all;
  for (const Part& part : parts) {
    const std::string wanted =
        part.name.empty() ? fmt::format("key{}", labels.size()) : label_name(part.name);
    // Prometheus drops the whole page if a label occurs twice, as the fields aB and a_b would.
    std::string name = wanted;
    for (int number = 2; std::ranges::count(labels, name, &ClientMetric::Label::name) != 0;
         ++number) {
      name = fmt::format("{}_{}", wanted, number);
    }
    labels.push_back({name, label_text(renderer, part.type, part.value)});
    all += '\0' + labels.back().value;
  }
  if (!labels.empty()) labels.back().value += seen.distinct(all).substr(all.size());
  return labels;
}

void add_entry(MetricFamily& family, ClientMetric metric, Renderer& renderer, const Type& type,
               const Value& value) {
  if (type.is(Kind::aggregation)) {
    return add_summary(family, std::move(metric), type.aggregation(), value.words());
  }
  if (type.is_scalar() || type.is(Kind::floating)) {
    metric.gauge.value = convert(type, Type::floating(), value).number();
  } else {
    metric.label.push_back({"value", label_text(renderer, type, value)});
    metric.gauge.value = 1;
  }
  family.metric.push_back(std::move(metric));
}

// A counter that exists from the start lets Prometheus see its first rise.
bool starts_at_zero(const Map& map) {
  return map.is_keyless() && map.value.is(Kind::aggregation) &&
         (shape_of(map.value).type != MetricType::Gauge ||
          map.value.aggregation().row().number == Statistic::total);
}

MetricFamily family_of(const std::vector<LossRecord>& losses) {
  MetricFamily family{lost_name, "What corescope lost, by cause and line of the script.",
                      MetricType::Counter};
  std::map<std::pair<std::string, uint32_t>, uint64_t> counts;
  for (const LossRecord& loss : losses) counts[{loss.cause, loss.line}] += loss.count;
  for (const auto& [place, count] : counts) {
    family.metric.push_back({{{"cause", place.first}, {"line", std::to_string(place.second)}},
                             {static_cast<double>(count)}});
  }
  if (counts.empty()) family.metric.emplace_back();
  return family;
}

// Gives each map a metric's name. Different maps can have names that Prometheus spells alike, such
// as @aB and @a_b, and the later one then gets a number.
std::vector<std::string> metric_names(const Program& program) {
  std::vector<std::string> names;
  std::set<std::string> taken{lost_name, dropped_name};
  for (const Map& map : program.maps) {
    std::string_view suffix = shape_of(map.value).suffix;
    std::string name = metric_name(map.name, suffix);
    for (int number = 2; map.printed_at_exit && !taken.insert(name).second; ++number) {
      name = metric_name(fmt::format("{}_{}", map.name, number), suffix);
    }
    names.push_back(name);
  }
  return names;
}

class Publisher : public Observer {
 public:
  explicit Publisher(std::string address) : address_(std::move(address)) {}

  void observe(Runner& run) override;

 private:
  std::string listen();  // gives the URL of the metrics
  void keep_totals(Runner& run);
  void warn_of_unseen_counts(Runner& run);
  void answer(Runner& run);

  std::string address_;
  std::vector<std::string> names_;  // of each map's metric
  std::vector<bool> was_capped_;    // by map: whether the user has been told of dropped series
  std::map<uint32_t, RunningTotals> totals_;  // for each published map that is no gauge
  std::unique_ptr<MetricsServer> server_;
};

void Publisher::observe(Runner& run) {
  const Program& program = run.program();
  names_ = metric_names(program);
  was_capped_.resize(program.maps.size());
  const std::string url = listen();
  keep_totals(run);
  run.events().watch(server_->requests(),
                     [this, &run] { run.with_printed_maps([&] { answer(run); }); });
  if (!run.options().quiet) fmt::print(stderr, "Serving metrics at {}\n", url);
  if (run.options().warnings && std::ranges::none_of(program.maps, &Map::printed_at_exit)) {
    fmt::print(stderr, "{}",
               render({Severity::warning,
                       {},
                       "the script has no map to publish",
                       "--serve publishes the maps that are not declared with `global`"}));
  }
}

void Publisher::keep_totals(Runner& run) {
  const Program& program = run.program();
  for (uint32_t i = 0; i < program.maps.size(); ++i) {
    const Shape shape = shape_of(program.maps[i].value);
    if (!program.maps[i].printed_at_exit || shape.type == MetricType::Gauge) continue;
    totals_.try_emplace(i, program.maps[i], run.printer().renderer(), shape.most_keys());
  }
  run.printer().watch_emptying([this, &run](const Map& map) {
    const auto totals = totals_.find(&map - run.program().maps.data());
    if (totals != totals_.end()) totals->second.keep(run.map(totals->first).entries());
  });

  if (run.options().warnings) warn_of_unseen_counts(run);
}

// What a probe empties in the kernel never passes through user space. A deleted key is not kept
// either, since a script deletes one to end its series.
void Publisher::warn_of_unseen_counts(Runner& run) {
  const Program& program = run.program();
  std::set<uint32_t> in_kernel;
  for (const Entry& entry : program.kernel_entries) {
    for (const Case& one : entry.cases) in_kernel.insert(one.handlers.begin(), one.handlers.end());
  }
  std::set<uint32_t> warned;  // the maps
  for (uint32_t handler = 0; handler < program.handlers.size(); ++handler) {
    for_each_node(program.handlers[handler].body, [&](const Node& node) {
      const auto* access = node.as<op::Map>();
      if (access == nullptr || !totals_.contains(access->map)) return;
      const bool empties = access->op == MapOp::clear || access->op == MapOp::zero;
      const bool drops = access->op == MapOp::erase || (empties && in_kernel.contains(handler));
      if (!drops || !warned.insert(access->map).second) return;
      run.printer().message(
          Severity::warning, node.span,
          fmt::format("Prometheus never sees what was added to {} between a scrape and this; "
                      "`clear` in an `interval` keeps the map's totals",
                      program.maps[access->map].name));
    });
  }
}

std::string Publisher::listen() {
  const size_t colon = address_.rfind(':');
  const std::string host = colon == std::string::npos ? "127.0.0.1" : address_.substr(0, colon);
  const std::optional<uint16_t> given = parse_number<uint16_t>(address_.substr(colon + 1));
  const uint16_t port = given.value_or(0);
  if (!given || host.empty() || host.find_first_of(", ") != std::string::npos) {
    throw UsageError(fmt::format("--serve takes PORT or ADDRESS:PORT, not `{}`", escaped(address_)),
                     "9435 listens on loopback, and 0.0.0.0:9435 on every address");
  }
  reinterpret_cast<ServeFunction*>(load_module("metrics", "corescope_serve"))(host, port, server_);
  if (!server_) {
    throw Error(fmt::format("cannot listen on {}:{}", escaped(host), port),
                "choose a port that is free, and an address of this machine");
  }
  return fmt::format("http://{}:{}/metrics", host, server_->port());
}

void Publisher::answer(Runner& run) {
  const Program& program = run.program();
  Renderer& renderer = run.printer().renderer();
  std::vector<MetricFamily> reading{family_of(run.losses())};
  MetricFamily dropped{dropped_name, "Series of a map that this scrape has no room for.",
                       MetricType::Gauge};
  for (uint32_t i = 0; i < program.maps.size(); ++i) {
    const auto totals = totals_.find(i);
    const Map& map = totals != totals_.end() ? totals->second.map() : program.maps[i];
    if (!map.printed_at_exit) continue;
    std::vector<MapEntry> entries = run.map(i).entries();
    if (totals != totals_.end()) entries = totals->second.with(entries);
    if (entries.empty() && starts_at_zero(map)) {
      entries.push_back({zero_value(map.key), zero_value(map.value)});
    }
    Shape shape = shape_of(map.value);
    const size_t most_keys = shape.most_keys();
    MetricFamily family{names_[i], fmt::format("The script's map {}.", map.name), shape.type};
    NameDeduplicator seen;
    for (const MapEntry* entry : in_print_order(map, entries, most_keys, renderer)) {
      add_entry(family, {labels_of(renderer, map, entry->key, seen)}, renderer, map.value,
                entry->value);
    }
    if (!family.metric.empty()) reading.push_back(std::move(family));

    size_t missing = (entries.size() - std::min(entries.size(), most_keys)) * shape.series;
    dropped.metric.push_back(
        {.label = {{"map", map.name}}, .gauge = {static_cast<double>(missing)}});
    if (missing == 0 || was_capped_[i]) continue;
    was_capped_[i] = true;
    run.printer().message(
        Severity::warning, map.span,
        fmt::format("{} needs more than the {} series that a map may have, so only "
                    "its {} largest keys are published",
                    map.name, series_of_a_map, most_keys));
  }
  if (!dropped.metric.empty()) reading.push_back(std::move(dropped));
  server_->answer(std::move(reading));
}

}  // namespace

std::unique_ptr<Observer> metrics_publisher(std::string address) {
  return std::make_unique<Publisher>(std::move(address));
}

}  // namespace corescope
