// The part of HBase's Thrift2 interface that cdrstore calls. Only method names, field numbers and
// types reach the wire, so those follow HBase and the other names are ours.
namespace cpp cdrstore.thrift

struct Column {
  1: binary family
  2: optional binary qualifier
  3: optional i64 version
}

struct Cell {
  1: binary family
  2: binary qualifier
  3: binary value
  4: optional i64 version
}

struct Result {
  1: binary key
  2: list<Cell> cells
}

struct Get {
  1: binary key
}

struct Put {
  1: binary key
  2: list<Cell> cells
}

struct Delete {
  1: binary key
  2: optional list<Column> columns
  3: optional i64 up_to_version  // Of a whole row.
  4: i32 reach = 0               // Of columns: exactly the version given.
}

struct Addend {
  1: binary family
  2: binary qualifier
  3: i64 amount
}

struct Increment {
  1: binary key
  2: list<Addend> addends
}

struct VersionRange {
  1: i64 first
  2: i64 past_last
}

struct Scan {
  1: binary start
  2: binary stop
  3: optional list<Column> columns
  4: i32 rows_per_call
  5: i32 versions
  6: optional VersionRange version_range
  7: optional binary filter
  11: bool reversed
  12: bool cache_blocks
  15: i32 limit
}

struct TableName {
  1: binary space
  2: binary name
}

struct Family {
  1: binary name
  3: map<string, string> configuration
  5: optional i32 bloom_filter
  6: optional i32 compression
  10: optional i32 versions
  13: optional i32 seconds_to_live
}

struct Table {
  1: TableName name
  2: list<Family> families
  3: map<binary, binary> attributes
  4: optional i32 durability
}

struct Namespace {
  1: string name
}

struct Server {
  1: string host
  2: i32 port
}

struct Region {
  3: binary start
  7: i32 replica
}

struct RegionLocation {
  1: Server server
  2: Region region
}

exception IoError {
  1: string message
}

service Gateway {
  Result get(1: binary table, 2: Get request) throws (1: IoError error)
  list<Result> getScannerResults(1: binary table, 2: Scan scan, 3: i32 rows)
    throws (1: IoError error)

  void putMultiple(1: binary table, 2: list<Put> puts) throws (1: IoError error)
  bool checkAndPut(1: binary table, 2: binary key, 3: binary family, 4: binary qualifier,
                   5: binary expected, 6: Put put) throws (1: IoError error)
  list<Delete> deleteMultiple(1: binary table, 2: list<Delete> deletes) throws (1: IoError error)
  Result increment(1: binary table, 2: Increment request) throws (1: IoError error)

  list<string> listNamespaces() throws (1: IoError error)
  void createNamespace(1: Namespace space) throws (1: IoError error)
  bool tableExists(1: TableName name) throws (1: IoError error)
  bool isTableAvailable(1: TableName name) throws (1: IoError error)
  bool isTableDisabled(1: TableName name) throws (1: IoError error)
  Table getTableDescriptor(1: TableName name) throws (1: IoError error)
  void createTable(1: Table table, 2: list<binary> split_points) throws (1: IoError error)
  void disableTable(1: TableName name) throws (1: IoError error)
  void deleteTable(1: TableName name) throws (1: IoError error)
  list<RegionLocation> getAllRegionLocations(1: binary table) throws (1: IoError error)
}
