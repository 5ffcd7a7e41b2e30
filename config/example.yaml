# Every setting of cdrstore, at its default. Keep only what you change, and check the result with
#   cdrstore check-config --config FILE
# Relative paths start at this file's folder. An unknown key is an error.

time_zone: Asia/Shanghai        # the clock that records are in; fixed when the store is made
country_code: 86                # +86N is the subscriber N; likewise fixed

storage:
  engine: rocksdb               # or hbase
  path: var/data
  retention_months: 0           # N keeps the current month and N before it; 0 keeps everything
  memory: 1GiB                  # for the whole process; more loads in larger batches
  pack_codec: zstd              # for the free text in packed records: zstd, snappy or none
  # reserve: 256MiB             # loading pauses at this much free disk; a 20th of a smaller disk
  hbase:                        # for engine: hbase; see docs/hbase.md
    gateways: [127.0.0.1:9090]  # Thrift2, used in turn
    namespace: cdrstore         # holds one store
    key_strategy: reverse       # or hash or salt; fixed when the store is made
    subscriber_width: 13        # bytes of the row key; longer ones are still exact; fixed
    type_width: 2               # likewise
    salt_buckets: 8             # for salt: a multiple of regions; fixed
    regions: 8                  # of each new table
    # split: DecimalStringSplit # follows key_strategy: HexStringSplit for hash, UniformSplit for salt
    read_timeout: 5s            # for connecting, and for each call of a query
    write_timeout: 2m           # for writes, whole-month scans and making tables
    retries: 2                  # further sendings of a call whose gateway failed
    parallel_writes: 4          # calls that each loading thread keeps in flight
    cleanup_delay: 10m          # withdrawn and expired rows stay this long for earlier scans
    abandon_after: 30m          # a load that writes nothing for this long is given up

ingest:
  directory: var/drop           # files dropped here are loaded by `serve`
  archive: var/archive          # loaded files move here, into daily folders
  rejects: var/rejects          # rejected lines and refused files, with reasons
  events: true                  # use inotify; rescans find files in any case
  rescan: 2s
  settle: 5s                    # how long a file must be unchanged where writers cannot be seen (NFS)
  compress_archive: true        # with zstd, while nothing is being loaded
  compress_after: 10m
  archive_retention_days: 0     # 0 keeps every input file
  limits:
    content: 64GiB              # of one file, after decompression
    expansion: 500              # times a compressed file's size, beyond 256 MiB
    months: 120                 # in one file
    rejects: 1000000            # bad lines in one file
    earliest_year: 1990         # records outside these years are rejected
    latest_year: 2099

layouts:                        # the first that matches reads the file; see docs/ingest.md and examples/
  - name: boss                  # without `subscriber` and `time`, a layout starts from these values
    files: "*"
    encoding: utf-8
    delimiter: "|"
    terminator: "$"             # other layouts: none
    header: false
    subscriber: 6               # fields count from 1, or go by name
    time: [7, 8]                # one field, or date and time
    type: 1                     # optional
    fields: {type: 1, subscriber: 6, date: 7, time: 8}   # or a list of names
    field_count: 0              # 0: any
    same_name: add              # or replace
    # quote: '"'
    # time_format: "%d/%m/%Y %H:%M"   # only where the year is not first; also epoch, epoch_ms
    # time_zone: UTC                  # of times without an offset; default: the store's
    # trailer: '^TOTAL\|(\d+)'        # the last line; the group is the record count
    # ignore: '^#'                    # lines that are not records
    # ready_suffix: .ok               # wait for x.dat.ok or x.ok
    # measures: {fee: 20}             # summed by SUMM
    # types: {V: {fields: {seconds: 24}, measures: {seconds: seconds}}}
    # sequence: {pattern: '^(?P<stream>\w+)_(?P<number>\d{4})', first: 1, last: 9999}

server:
  listen: 127.0.0.1:7420   # any other than loopback needs `clients` or `allow_networks`
  allow_networks: []       # such as [10.0.0.0/8]; if given, no other address may connect
  max_connections: 16384   # lowered to fit the limit on open files
  readers: 0               # new requests in the store at once; 0 chooses by engine and cores
  idle_timeout: 10m        # a connection with no request is closed
  frame_timeout: 10s       # to finish a frame or a TLS handshake
  send_timeout: 30s        # a client that reads nothing of its reply is closed
  reply_timeout: 30m       # for one whole reply
  drain_timeout: 10s       # for replies under way at SIGTERM
  tls:
    certificate: ""        # PEM, with its chain; with `key`, every connection is TLS
    key: ""

clients: []                # with any, every caller must authenticate
#  - name: portal
#    secret_hash: sha256:...   # from `cdrstore secret`; a list while changing it
#    column_codes: [DC]
#    networks: [10.1.0.0/16]   # default: wherever the server allows
#    months: 6                 # the current month and 6 before it; default: all
#    rate: 0                   # requests a second; 0 is no limit

column_codes: {}
#  MS:                         # the first mapping that fits a record applies; none refuses it
#    - layout: boss
#      types: [P, V]           # default: any type
#      fields: [1, 6, 7, 8]    # names or numbers, or `all`
#      mask: [6]               # 13900000412 becomes 139****0412

audit:
  enabled: true
  directory: var/audit     # one for each server
  keep_months: 6           # 0 keeps everything
  file_size: 256MiB        # a new file starts each day, and at this size

admin:
  # listen: 127.0.0.1:7421 # /metrics, /healthz, /readyz and the console; if set, it must be free
  hosts: []                # names under which the console is reached, besides localhost

postgres:
  url: ""                  # if set, the latest months are also kept in this database
  schema: cdrstore
  months: 2

backup:
  journal: ""              # for `restore --replay`; default: the archive's path plus .journal

log:
  level: info              # debug, info, warning or error
