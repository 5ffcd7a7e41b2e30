#include "service/operations/postgres_connection.h"

#include <endian.h>
#include <fcntl.h>
#include <libpq-fe.h>
#include <sys/socket.h>

#include <array>

#include "base/error.h"
#include "base/file.h"

namespace cdrstore {
namespace {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

// The binary format of COPY: a signature, no flags and no extension; and a field count of -1.
constexpr std::string_view kCopyHead = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0"sv;
constexpr std::string_view kCopyTail = "\377\377"sv;
constexpr std::string_view kFiveFields = "\0\5"sv;
constexpr size_t kCopySendBytes = 128 << 10;
constexpr int64_t kSecondsBefore2000 = 946'684'800;

void AppendCopyField(std::string& out, std::string_view bytes) {
  const uint32_t length = htobe32(bytes.size());
  out.append(reinterpret_cast<const char*>(&length), sizeof length).append(bytes);
}

void AppendCopyField(std::string& out, uint64_t number) {
  const uint64_t big_endian = htobe64(number);
  AppendCopyField(out, {reinterpret_cast<const char*>(&big_endian), sizeof big_endian});
}

PGconn* Connect(const std::string& url) {
  // libpq's own message would quote the URL, password and all.
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  if (parsed == nullptr) {
    throw Error(ErrorKind::kInvalid, "postgres.url is not like postgresql://USER@HOST/DATABASE");
  }
  PQconninfoFree(parsed);
  // The URL overrides what comes before it.
  const std::array<const char*, 7> keys = {"connect_timeout",  "keepalives_idle",
                                           "tcp_user_timeout", "application_name",
                                           "dbname",           "client_encoding"};
  const std::array<const char*, 7> values = {"5", "30", "120000", "cdrstore", url.c_str(), "UTF8"};
  return PQconnectdbParams(keys.data(), values.data(), /*expand_dbname=*/1);
}

}  // namespace

PostgresConnection::PostgresConnection(const std::string& url, const std::stop_token& stop)
    : connection_(Connect(url), PQfinish) {
  if (PQstatus(connection_.get()) != CONNECTION_OK) Fail();
  PQsetNoticeProcessor(
      connection_.get(), [](void*, const char*) {}, nullptr);
  // A descriptor of our own, because libpq closes its one when the connection breaks.
  auto socket = std::make_shared<File>(
      File::Adopt(fcntl(PQsocket(connection_.get()), F_DUPFD_CLOEXEC, 0), "PostgreSQL"));
  on_stop_.emplace(stop, [socket] { shutdown(socket->descriptor(), SHUT_RDWR); });
}

std::vector<std::string> PostgresConnection::Run(const std::string& sql,
                                                 std::initializer_list<std::string> parameters) {
  std::vector<const char*> values;
  for (const std::string& parameter : parameters) values.push_back(parameter.c_str());
  const int sent = values.empty() ? PQsendQuery(connection_.get(), sql.c_str())
                                  : PQsendQueryParams(connection_.get(), sql.c_str(), values.size(),
                                                      nullptr, values.data(), nullptr, nullptr, 0);
  if (sent != 1) Fail();
  return TakeResults();
}

std::vector<std::string> PostgresConnection::TakeResults() {
  std::vector<std::string> cells;
  while (const std::unique_ptr<PGresult, void (*)(PGresult*)> result{PQgetResult(connection_.get()),
                                                                     PQclear}) {
    const ExecStatusType status = PQresultStatus(result.get());
    if (status == PGRES_COPY_IN) break;
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
      // The detail and context of an error may quote a record.
      const char* message = PQresultErrorField(result.get(), PG_DIAG_MESSAGE_PRIMARY);
      if (message == nullptr) Fail();
      throw Error(ErrorKind::kUnavailable, "PostgreSQL: {}", message);
    }
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      for (int column = 0; column < PQnfields(result.get()); ++column) {
        cells.emplace_back(PQgetvalue(result.get(), row, column));
      }
    }
  }
  return cells;
}

void PostgresConnection::BeginCopy(const std::string& table) {
  Run(fmt::format("COPY {} (load_id, subscriber, time, type, record) FROM STDIN BINARY", table));
  copied_ = kCopyHead;
}

void PostgresConnection::Copy(const Row& row, LoadId load) {
  copied_ += kFiveFields;
  AppendCopyField(copied_, load);
  AppendCopyField(copied_, row.subscriber);
  AppendCopyField(copied_, static_cast<uint64_t>((row.time - kSecondsBefore2000) * 1'000'000));
  AppendCopyField(copied_, row.type);
  AppendCopyField(copied_, row.text);
  if (copied_.size() >= kCopySendBytes) SendCopied();
}

void PostgresConnection::EndCopy() {
  copied_ += kCopyTail;
  SendCopied();
  if (PQputCopyEnd(connection_.get(), nullptr) != 1) Fail();
  TakeResults();
}

void PostgresConnection::SendCopied() {
  if (PQputCopyData(connection_.get(), copied_.data(), copied_.size()) != 1) Fail();
  copied_.clear();
}

void PostgresConnection::Fail() const {
  const std::string_view message = PQerrorMessage(connection_.get());
  throw Error(ErrorKind::kUnavailable, "PostgreSQL: {}", message.substr(0, message.find('\n')));
}

}  // namespace cdrstore
