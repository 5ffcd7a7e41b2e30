cdrstore_library(storage_engines PUBLIC cdrstore_storage
                 PRIVATE cdrstore_storage_hbase cdrstore_storage_rocksdb)
