// --serve: publishes a script's maps and losses as Prometheus metrics.
#pragma once

#include <memory>
#include <string>

#include "runtime/run/observer.h"

namespace corescope {

// `address` is PORT or ADDRESS:PORT. The observer starts to listen when it is given its run, and
// throws Error then if it cannot.
std::unique_ptr<Observer> metrics_publisher(std::string address);

}  // namespace corescope
