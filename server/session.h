#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <string>

#include "protocol/channel.h"
#include "server/connections.h"
#include "server/counters.h"
#include "server/event_loops.h"

namespace cdrstore {

// What all sessions share.
struct SessionCommons {
  Service& service;
  Connections connections;
  ReplyCounters counters;
};

enum class Welcome { kClient, kStranger, kOverCap };

inline constexpr std::string_view kOverCapMessage =
    "the server is at its limit of connections; closing. Try again later";

// Serves the connection, whose socket belongs to `loop`, until it closes. `tls` may be null.
void StartSession(SessionCommons& commons, EventLoop& loop, boost::asio::ip::tcp::socket socket,
                  std::string address, const TlsContext& tls, Welcome welcome);

}  // namespace cdrstore
