# The packaged service. /usr/share/doc/cdrstore/example.yaml has every key.
# After a change: systemctl reload cdrstore

time_zone: Asia/Shanghai  # Fixed when the store is made, so set it before the first start.

ingest:
  directory: /var/lib/cdrstore/drop  # Members of the group cdrstore-drop may put files here.
  archive: /var/lib/cdrstore/archive
  rejects: /var/lib/cdrstore/rejects

storage:
  path: /var/lib/cdrstore/data

audit:
  directory: /var/lib/cdrstore/audit

server:
  listen: 127.0.0.1:7420

admin:
  listen: 127.0.0.1:7421
