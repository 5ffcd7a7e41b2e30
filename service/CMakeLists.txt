cdrstore_library(service PUBLIC cdrstore_ingest cdrstore_protocol cdrstore_storage_engines
                 PRIVATE cctz Boost::json PACKAGES libcrypto)
add_subdirectory(operations)
