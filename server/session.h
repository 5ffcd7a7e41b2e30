#pragma once

#include <boost/asio/ip/tcp.hpp>
#include <string>

#include "protocol/channel.h"
#include "server/connections.h"
#include "server/counters.h"
#include "server/gate.h"

namespace cdrstore {

// What all sessions share.
//
// A session reads the store on the thread that saw its request, which saves a hand-over for each.
// Since such a read may block, there are more threads than places behind the two gates: some are
// always free for sockets. Long replies have a gate of their own, so they cannot crowd out new
// requests.
struct SessionCommons {
  Service& service;
  Gate new_requests;
  Gate long_replies;
  Connections connections;
  ReplyCounters counters;
};

enum class Welcome { kClient, kStranger, kOverCap };

inline constexpr std::string_view kOverCapMessage =
    "the server is at its limit of connections; closing. Try again later";

// Serves the connection, on the socket's executor, until it closes. `tls` may be null.
void StartSession(SessionCommons& commons, boost::asio::ip::tcp::socket socket, std::string address,
                  const TlsContext& tls, Welcome welcome);

}  // namespace cdrstore
