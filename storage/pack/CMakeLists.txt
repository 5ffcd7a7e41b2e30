cdrstore_library(storage_pack FOLDERS training PUBLIC cdrstore_config PACKAGES snappy libzstd)
