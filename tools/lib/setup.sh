# shellcheck shell=bash
# Shared by the scripts in tools/: installs what is missing, and says so.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${CDRSTORE_BUILD:-$root/build}
venv=${CDRSTORE_VENV:-$root/build/venv}

say() { echo "==> $*" >&2; }

# need_packages NAME...: installs the Debian packages that are not there yet.
need_packages() {
  local missing=() package
  if ! command -v dpkg-query >/dev/null; then
    say "Not a Debian system: make sure that it has the equivalents of $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# need_python_packages FILE: installs a requirements file into the project's own environment.
need_python_packages() {
  need_packages python3-venv
  [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
  local stamp
  stamp=$venv/installed-$(sha256sum <"$1" | cut -c1-16)
  [[ -e $stamp ]] && return
  say "Installing the Python packages of ${1#"$root"/} into $venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$1" >&2
  touch "$stamp"
}

# configure [CMAKE OPTION...]: installs the compiler and libraries and sets up the build folder.
configure() {
  need_packages g++ cmake ninja-build pkg-config tzdata libboost1.81-dev libboost-json1.81-dev \
    librocksdb-dev libsnappy-dev libspdlog-dev libyaml-cpp-dev libcli11-dev libfmt-dev \
    libzstd-dev libxxhash-dev libarchive-dev libicu-dev libcsv-dev libcctz-dev libre2-dev \
    libssl-dev libpq-dev libthrift-dev thrift-compiler libsystemd-dev prometheus-cpp-dev \
    zlib1g-dev
  if [[ ! -e $build/build.ninja ]] || (($#)); then
    cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING "$@" >&2
  fi
}

configure_for_tests() {
  need_packages libgtest-dev libgmock-dev
  configure -DCDRSTORE_TESTS=ON -DCDRSTORE_WERROR=ON "$@"
}

# compile [TARGET...]
compile() { ninja -C "$build" -j "$(nproc)" "$@" >&2; }
