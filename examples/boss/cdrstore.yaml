# Rated records of a billing system, in GBK, with a trailer and numbered file names. A layout that
# gives neither `subscriber` nor `time` starts from the built-in `boss`.
layouts:
  - name: rated
    files: "rated_*.cdr"
    encoding: gb18030
    trailer: '^TOTAL\|(\d+)\|\$$'
    same_name: replace
    sequence:
      pattern: '^rated_(?P<stream>\d+)_\d{8}_(?P<number>\d{4})'
    fields: {region: 9, fee: 10}
    measures: {fee: fee}
    types:
      V:
        fields: {peer: 11, seconds: 12, place: 13}
        field_count: 13
        measures: {seconds: seconds}
      G:
        fields: {apn: 11, kilobytes: 12}
        field_count: 12
        measures: {kilobytes: kilobytes}
  - name: boss
