// What the metrics module exports. Only --serve loads the module, and with it the HTTP library.
#pragma once

#include <prometheus/metric_family.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace corescope {

// Clients are served on a thread of its own, which never touches a map. When a client is waiting,
// that thread asks for a reading, and the tracing thread hands one over without waiting for
// anybody.
class MetricsServer {
 public:
  MetricsServer() = default;
  MetricsServer(const MetricsServer&) = delete;
  MetricsServer& operator=(const MetricsServer&) = delete;
  virtual ~MetricsServer() = default;

  virtual int port() const = 0;
  // A descriptor that wakes its poller when a reading is wanted.
  virtual int requests() const = 0;
  virtual void answer(std::vector<prometheus::MetricFamily> reading) = 0;
};

// The module exports this as "corescope_serve". It leaves `server` empty if it cannot listen.
using ServeFunction = void(const std::string& host, uint16_t port,
                           std::unique_ptr<MetricsServer>& server);

}  // namespace corescope
