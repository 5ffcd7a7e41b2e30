cdrstore_library(ingest FOLDERS read drop PUBLIC cdrstore_storage
                 PACKAGES icu-uc libarchive libxxhash libzstd re2 zlib)
