#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/hbase_settings.h"

namespace cdrstore::thrift {
class GatewayClient;
}

namespace cdrstore::hbase {

// One Thrift call, in two halves so that several can be under way at once. It may be sent more
// than once, and an earlier sending may still take effect later.
struct Request {
  std::string table;  // For messages.
  std::chrono::milliseconds timeout;
  std::function<void(thrift::GatewayClient&)> send;
  std::function<void(thrift::GatewayClient&)> receive;
  // Whether HBase's own messages may be repeated. Those about rows can quote a subscriber.
  bool about_schema = false;
};

// Pooled connections to a list of gateways, used in turn. Thread-safe.
//
// A gateway that lets a call time out while answering no other is silent: it gets one call in
// each read_timeout until it answers, so that the others fail over, or fail, without waiting.
class GatewayPool {
  struct Gateway;
  struct Connection;

 public:
  // A request under way. Dropping it closes its connection.
  class Call {
   public:
    Call(GatewayPool& pool, Request request);
    ~Call();

    // Waits for the reply, trying other gateways if need be. Throws kUnavailable, or kDamaged if
    // the table is missing or corrupt.
    void Finish();

   private:
    void Send();
    Gateway* ChooseGateway();
    bool Attempt(const std::function<void()>& step);

    GatewayPool& pool_;
    Request request_;
    size_t turn_;
    size_t sendings_ = 0;
    std::vector<bool> given_up_;  // By gateway.
    std::string failure_ = "no gateway has answered lately";
    Gateway* gateway_ = nullptr;
    std::chrono::steady_clock::time_point sent_at_;
    std::unique_ptr<Connection> connection_;
  };

  explicit GatewayPool(const HbaseSettings& settings);
  ~GatewayPool();

  void Run(Request request) { Call(*this, std::move(request)).Finish(); }

 private:
  std::vector<std::unique_ptr<Gateway>> gateways_;
  std::chrono::milliseconds read_timeout_;
  size_t retries_;
  std::atomic<size_t> turns_ = 0;
};

}  // namespace cdrstore::hbase
