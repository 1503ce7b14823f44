#!/bin/sh
# Installs what is missing: the Debian packages, and .venv with the motekey command.
# With the argument `demo`, it installs only what simulating and deploying need.
set -eu

packages="gcc libc6-dev make python3 python3-venv
  gcc-avr avr-libc binutils-avr avrdude libsimavr-dev libelf-dev"
all_extras='[bench,dask,dev]'
extras=
if [ "${1:-}" != demo ]; then
  extras=$all_extras
  packages="$packages
    clang lld llvm mspdebug gcc-arm-none-eabi libnewlib-arm-none-eabi
    g++ verilator yosys qflow-tech-osu018
    git libclang-rt-14-dev libmbedtls-dev libssl3 openssl tshark valgrind clang-format cppcheck
    default-jdk-headless pari-gp pari-seadata mosquitto mosquitto-clients"
fi

if command -v dpkg-query >/dev/null; then
  missing=
  for package in $packages; do
    case $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) in
      installed*) ;;
      *) missing="$missing $package" ;;
    esac
  done
  if [ -n "$missing" ]; then
    echo "Installing$missing"
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    $as_root apt-get update -qq
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
  fi
else
  echo "This is not Debian: make sure that you have the equivalents of" $packages >&2
fi

# The environment holds absolute paths, so it is made again when the checkout moves.
made="$(pwd -P) $(cksum <pyproject.toml)"
case $(cat .venv/installed 2>/dev/null) in
  "$made$extras" | "$made$all_extras") ;;
  *)
    echo "Installing the Python packages in .venv"
    grep -qsF "$(pwd -P)/.venv" .venv/bin/pip || "${PYTHON:-python3}" -m venv --clear .venv
    .venv/bin/pip install --quiet --disable-pip-version-check --no-compile --editable ".$extras"
    # Compiles only what a simulation loads. Where no bytecode is written, each run would do so.
    PYTHONDONTWRITEBYTECODE='' .venv/bin/python -c 'import motekey.sim.command, motekey.sim.plots'
    echo "$made$extras" >.venv/installed
    ;;
esac
