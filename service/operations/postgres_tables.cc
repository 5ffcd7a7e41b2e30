#include "service/operations/postgres_tables.h"

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "ingest/export_format.h"

namespace cdrstore {
namespace {

constexpr const char* kCreateTables = R"sql(
CREATE TABLE copy_position (store_id text NOT NULL, change_number numeric NOT NULL,
                            change_mark numeric NOT NULL, copied_at timestamptz NOT NULL);
INSERT INTO copy_position VALUES ('', 0, 0, now());

CREATE TABLE loads (load_id bigint PRIMARY KEY, name text NOT NULL, layout text NOT NULL,
                    header text NOT NULL, format text GENERATED ALWAYS AS (md5(header)) STORED);

CREATE TABLE sdetail (load_id bigint NOT NULL, time timestamp NOT NULL,
                      subscriber text COLLATE "C" NOT NULL, type text COLLATE "C" NOT NULL,
                      record text COLLATE "C" NOT NULL) PARTITION BY RANGE (time);
CREATE INDEX ON sdetail (load_id);

CREATE VIEW records AS SELECT DISTINCT subscriber, time, type, record FROM sdetail;

CREATE VIEW export_lines AS
  SELECT format, time,
         concat_ws(chr(9), replace(replace(subscriber, '%', '%25'), chr(9), '%09'),
                   to_char(time, 'YYYY-MM-DD HH24:MI:SS'),
                   replace(replace(type, '%', '%25'), chr(9), '%09'), record) AS line
  FROM sdetail JOIN loads USING (load_id);
)sql";

constexpr const char* kRemoveRepeatedRows = R"sql(
DELETE FROM sdetail WHERE load_id = $1 AND (tableoid, ctid) IN (
  SELECT tableoid, ctid FROM (
    SELECT tableoid, ctid, row_number() OVER (PARTITION BY time, subscriber, type, record) AS copy
    FROM sdetail WHERE load_id = $1) AS numbered
  WHERE copy > 1)
)sql";

}  // namespace

PostgresTables::PostgresTables(PostgresConnection& database, const std::string& schema)
    : database_(database) {
  // The settings allow only letters, digits and underscores in `schema`.
  database_.Run(fmt::format(R"(BEGIN; SET LOCAL search_path TO "{}")", schema));
  database_.Run("SELECT pg_advisory_xact_lock(hashtext('cdrstore'), hashtext($1))", {schema});
  const std::vector<std::string> facts = database_.Run(
      "SELECT current_setting('server_encoding'), current_schema(), to_regclass('copy_position')");
  if (facts.at(0) != "UTF8" && facts[0] != "SQL_ASCII") {
    throw Error(ErrorKind::kFailed, "the database's encoding is {}; make one with UTF8", facts[0]);
  }
  if (facts.at(1).empty()) database_.Run(fmt::format(R"(CREATE SCHEMA "{}")", schema));
  if (facts.at(2).empty()) database_.Run(kCreateTables);
}

CopyPosition PostgresTables::Position() {
  const std::vector<std::string> cells =
      database_.Run("SELECT store_id, change_number, change_mark FROM copy_position");
  if (cells.size() != 3) throw Error(ErrorKind::kFailed, "copy_position must have exactly one row");
  return {cells[0], ParseInteger<uint64_t>(cells[1]).value_or(0),
          ParseInteger<uint64_t>(cells[2]).value_or(0)};
}

void PostgresTables::Commit(const CopyPosition& position) {
  database_.Run(
      "UPDATE copy_position SET store_id = $1, change_number = $2, change_mark = $3, "
      "copied_at = now()",
      {position.store_id, std::to_string(position.change_number),
       std::to_string(position.change_mark)});
  database_.Run("COMMIT");
}

std::set<Month> PostgresTables::Months() {
  std::set<Month> months;
  for (const std::string& name : database_.Run(
           "SELECT inhrelid::regclass FROM pg_inherits WHERE inhparent = 'sdetail'::regclass")) {
    if (const auto month = Month::FromTableName(name)) months.insert(*month);
  }
  return months;
}

void PostgresTables::CreateMonth(Month month) {
  // With this constraint, attaching need not read the table.
  database_.Run(fmt::format("CREATE TABLE {} (LIKE sdetail, CHECK (time >= '{}' AND time < '{}'))",
                            month.TableName(), FormatTime(month.First()),
                            FormatTime(month.Last() + 1)));
}

void PostgresTables::AttachMonth(Month month) {
  database_.Run(
      fmt::format("ALTER TABLE sdetail ATTACH PARTITION {} FOR VALUES FROM ('{}') TO ('{}')",
                  month.TableName(), FormatTime(month.First()), FormatTime(month.Last() + 1)));
}

void PostgresTables::DropMonth(Month month) {
  database_.Run("DROP TABLE " + month.TableName());
  // The limit keeps it to one look into the index for each load.
  database_.Run(
      "DELETE FROM loads WHERE "
      "(SELECT 1 FROM sdetail WHERE sdetail.load_id = loads.load_id LIMIT 1) IS NULL");
}

void PostgresTables::NoteLoad(const LedgerEntry& entry) {
  // A file's name may be any bytes, which a text column would refuse.
  database_.Run("INSERT INTO loads VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
                {std::to_string(entry.id), Legible(entry.name), entry.splitting.layout,
                 FormatExportHeader(entry.splitting)});
}

void PostgresTables::RemoveLoad(LoadId load) {
  database_.Run("DELETE FROM sdetail WHERE load_id = $1", {std::to_string(load)});
  database_.Run("DELETE FROM loads WHERE load_id = $1", {std::to_string(load)});
}

void PostgresTables::RemoveRepeatedRows(LoadId load) {
  database_.Run(kRemoveRepeatedRows, {std::to_string(load)});
}

}  // namespace cdrstore
