# Cisco Unified Communications Manager, sending to this machine as its billing server. Its files
# have a line of names and a line of types. Columns are found by name, so the sample can do with a
# few of the many that a real file has. Call-quality files (cmr_*) match no layout and are refused:
# switch call diagnostics off, or give them a layout of their own.
layouts:
  - name: cucm
    files: "cdr_*"
    delimiter: ","
    quote: '"'
    header: true
    subscriber: callingPartyNumber
    time: dateTimeOrigination
    time_format: epoch
    measures: {seconds: duration}
    sequence:
      pattern: '^cdr_(?P<stream>.+)_\d{12}_(?P<number>\d+)'
