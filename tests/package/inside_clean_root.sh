#!/usr/bin/env bash
# What an operator does with the package, on a Debian that has nothing else.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive LC_ALL=C
cd /

apt-get -qq update
apt-get -qq install -y --no-install-recommends /tmp/cdrstore.deb >/dev/null
test -s /usr/share/man/man1/cdrstore.1.gz
test -s /usr/share/bash-completion/completions/cdrstore

export CDRSTORE_CONFIG=/etc/cdrstore/cdrstore.yaml
# Any free ports, as the root shares the machine's network.
sed -i -E 's/:742[01]$/:0/' "$CDRSTORE_CONFIG"
soon() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.1
  done
  cat /tmp/serve.log >&2
  return 1
}

read -ra serve < <(sed -n 's/^ExecStart=//p' /usr/lib/systemd/system/cdrstore.service)
setpriv --reuid cdrstore --regid cdrstore --init-groups "${serve[@]}" 2>/tmp/serve.log &
server=$!
soon grep -q 'answering queries' /tmp/serve.log
address=$(grep -oP 'answering queries on \K\S+' /tmp/serve.log)

record='P|P11|PW|||13900000412|20170418|092802|551|$'
useradd --groups cdrstore-drop billing
runuser -u billing -- sh -c "echo '$record' > /var/lib/cdrstore/drop/first.cdr"
answers() { [[ $(cdrstore query 13900000412 "${over[@]}") == "$record" ]]; }
over=(--server "$address")
soon answers
over=()
if runuser -u billing -- ls /var/lib/cdrstore/data 2>/dev/null; then
  echo "billing can read the store" >&2
  exit 1
fi

cdrstore status
cdrstore backup /var/backups/cdrstore
kill "$server"
wait "$server"
rm -r /var/lib/cdrstore/data/*
cdrstore restore /var/backups/cdrstore --replay
answers

apt-get -qq purge -y cdrstore >/dev/null
test -d /var/lib/cdrstore/data/rocksdb
apt-get -qq install -y --no-install-recommends /tmp/cdrstore.deb >/dev/null
answers
