cdrstore_library(storage_pack PUBLIC cdrstore_config PACKAGES snappy libzstd)
