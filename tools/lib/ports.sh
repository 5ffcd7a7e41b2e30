# shellcheck shell=bash
# Finds free ports on loopback.

listens() { (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }

# Prints the first of 20 free ports. They lie below the range from which the kernel hands out
# ports, so that no client takes one meanwhile.
free_ports() {
  local first offset
  while :; do
    first=$((20000 + RANDOM % 600 * 20))
    for offset in {0..19}; do
      if listens $((first + offset)); then continue 2; fi
    done
    echo "$first"
    return
  done
}
