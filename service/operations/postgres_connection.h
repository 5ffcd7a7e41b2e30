#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "record/row.h"

struct pg_conn;

namespace cdrstore {

// A connection to PostgreSQL, for one thread at a time. Failures throw kUnavailable, with no record
// and no password in the message. A stop request breaks off whatever it is waiting for.
class PostgresConnection {
 public:
  PostgresConnection(const std::string& url, const std::stop_token& stop);

  // Returns the cells of the result, row after row. Without parameters `sql` may be a script.
  std::vector<std::string> Run(const std::string& sql,
                               std::initializer_list<std::string> parameters = {});

  // COPY into a table of (load_id, subscriber, time, type, record).
  void BeginCopy(const std::string& table);
  void Copy(const Row& row, LoadId load);
  void EndCopy();

 private:
  std::vector<std::string> TakeResults();
  void SendCopied();
  [[noreturn]] void Fail() const;

  std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  std::string copied_;
};

}  // namespace cdrstore
