// The HTTP server of --serve. One thread waits for all connections at once, so a client that is
// idle or slow costs a descriptor and holds up nobody. All requests that are waiting share one
// reading.
#include "runtime/metrics/server.h"

#include <microhttpd.h>
#include <netdb.h>
#include <prometheus/text_serializer.h>
#include <sys/eventfd.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

#include "system/base/loadable_modules.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

using Clock = std::chrono::steady_clock;
using Reading = std::vector<prometheus::MetricFamily>;
using Response = Owned<MHD_Response, MHD_destroy_response>;

// Passes readings from the tracing thread to the server's.
class Handover {
 public:
  // Asks for a new reading and waits for it. Gives nothing once the run has ended.
  std::optional<Reading> take() {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, rested_at_, [&] { return is_closed_; });
    asked_at_ = Clock::now();
    eventfd_write(requests_.get(), 1);
    changed_.wait(lock, [&] { return !asked_at_ || is_closed_; });
    return asked_at_ ? std::nullopt : std::optional(std::move(reading_));
  }

  // The next reading waits nine times as long as this one took. So however often clients ask,
  // readings take at most a tenth of the tracing thread's time.
  void give(Reading reading) {
    const std::scoped_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    rested_at_ = now + std::min<Clock::duration>(9 * (now - asked_at_.value_or(now)),
                                                 std::chrono::seconds(5));
    asked_at_.reset();
    reading_ = std::move(reading);
    changed_.notify_all();
  }

  void close() {
    const std::scoped_lock lock(mutex_);
    is_closed_ = true;
    changed_.notify_all();
  }

  int requests() const { return requests_.get(); }

 private:
  Descriptor requests_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Clock::time_point> asked_at_;
  Reading reading_;
  Clock::time_point rested_at_;
  bool is_closed_ = false;
};

std::string gzipped(std::string text) {
  constexpr int gzip_with_largest_window = 16 + MAX_WBITS;
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_with_largest_window, MAX_MEM_LEVEL,
               Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

Response text_response(std::string text, bool compress = false) {
  if (compress) text = gzipped(std::move(text));
  Response response(
      MHD_create_response_from_buffer(text.size(), text.data(), MHD_RESPMEM_MUST_COPY));
  MHD_add_response_header(response.get(), "Content-Type", "text/plain; charset=utf-8");
  if (compress) MHD_add_response_header(response.get(), "Content-Encoding", "gzip");
  return response;
}

bool accepts_gzip(MHD_Connection* client) {
  const char* encodings = MHD_lookup_connection_value(client, MHD_HEADER_KIND, "Accept-Encoding");
  return encodings != nullptr && std::string_view(encodings).find("gzip") != std::string_view::npos;
}

class Server : public MetricsServer {
 public:
  ~Server() override {
    handover_.close();
    is_stopping_ = true;
    if (thread_.joinable()) thread_.join();
  }

  bool listen(const addrinfo& address) {
    constexpr unsigned most_clients = 4096;
    constexpr unsigned idle_seconds = 15;
    const unsigned family = address.ai_family == AF_INET6 ? MHD_USE_IPv6 : MHD_NO_FLAG;
    daemon_.reset(MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | family, 0, nullptr,
                                   nullptr, on_request, this, MHD_OPTION_SOCK_ADDR, address.ai_addr,
                                   MHD_OPTION_CONNECTION_LIMIT, most_clients,
                                   MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, MHD_OPTION_END));
    if (!daemon_) return false;
    port_ = MHD_get_daemon_info(daemon_.get(), MHD_DAEMON_INFO_BIND_PORT)->port;
    thread_ = std::thread([this] { serve(); });
    return true;
  }

  int port() const override { return port_; }
  int requests() const override { return handover_.requests(); }
  void answer(Reading reading) override { handover_.give(std::move(reading)); }

 private:
  static MHD_Result on_request(void* server, MHD_Connection* client, const char* path,
                               const char* method, const char* /*version*/, const char* /*body*/,
                               size_t* /*body_size*/, void** /*state*/) {
    const std::string_view page = path;
    if (page != "/metrics" && !page.starts_with("/metrics/")) {
      return MHD_queue_response(client, MHD_HTTP_NOT_FOUND, text_response("See /metrics\n").get());
    }
    if (method != std::string_view("GET") && method != std::string_view("HEAD")) {
      return MHD_queue_response(client, MHD_HTTP_METHOD_NOT_ALLOWED, text_response("").get());
    }
    MHD_suspend_connection(client);
    static_cast<Server*>(server)->waiting_.push_back(client);
    return MHD_YES;
  }

  void serve() {
    constexpr int milliseconds_between_looks = 200;  // at `is_stopping_`
    while (!is_stopping_) {
      MHD_run_wait(daemon_.get(), milliseconds_between_looks);
      if (!waiting_.empty()) answer_waiting_clients();
    }
  }

  void answer_waiting_clients() {
    const std::optional<Reading> reading = handover_.take();
    const std::string text = reading ? prometheus::TextSerializer().Serialize(*reading) : "";
    Response plain;
    Response compressed;
    for (MHD_Connection* client : std::exchange(waiting_, {})) {
      const bool compress = accepts_gzip(client);
      Response& response = compress ? compressed : plain;
      if (!response) response = text_response(text, compress);
      MHD_queue_response(client, reading ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE,
                         response.get());
      MHD_resume_connection(client);
    }
  }

  Handover handover_;
  Owned<MHD_Daemon, MHD_stop_daemon> daemon_;
  int port_ = 0;
  std::vector<MHD_Connection*> waiting_;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace

CORESCOPE_EXPORT void corescope_serve(const std::string& host, uint16_t port,
                                      std::unique_ptr<MetricsServer>& server) {
  const bool in_brackets = host.starts_with('[') && host.ends_with(']');
  const std::string name = in_brackets ? host.substr(1, host.size() - 2) : host;
  const addrinfo wanted{.ai_family = in_brackets ? AF_INET6 : AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(name.c_str(), std::to_string(port).c_str(), &wanted, &found) != 0) return;
  const Owned<addrinfo, freeaddrinfo> address(found);

  // The new thread inherits the mask, which leaves every signal to the tracing thread.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  auto listener = std::make_unique<Server>();
  if (listener->listen(*address)) server = std::move(listener);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace corescope
