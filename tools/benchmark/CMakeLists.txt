# The plain RocksDB peer. Only tools/bench builds it.
pkg_check_modules(peer_rocksdb REQUIRED QUIET IMPORTED_TARGET rocksdb)
add_executable(rocksdb_rows EXCLUDE_FROM_ALL rocksdb_rows.cc)
target_link_libraries(rocksdb_rows PRIVATE cdrstore_base PkgConfig::peer_rocksdb)
