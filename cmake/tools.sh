# shellcheck shell=bash
# What ./run and the cross tests need to install their tools.

environments=${XDG_CACHE_HOME:-$HOME/.cache}/fibra
cores=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

fail() {
  echo "$1" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

find_conda_manager() {
  command -v micromamba || command -v mamba || command -v conda ||
    fail "Fibra needs micromamba, mamba or conda on the PATH: install one (https://mamba.readthedocs.io) and run this again."
}

conda_manager() {
  local manager
  manager=$(find_conda_manager) || exit
  "$manager" "$@"
}

# ensure_environment NAME FILE: creates the environment, anew whenever FILE has changed.
# A .txt file lists packages to install without what they depend on.
ensure_environment() {
  local prefix=$environments/$1 file=$2
  cmp -s "$file" "$prefix/fibra-environment.yml" && return
  conda_manager --version >/dev/null
  echo "Creating the environment of $file in $prefix" >&2
  rm -rf "$prefix"
  local create=(env create)
  [[ $file == *.txt ]] && create=(create --no-deps --override-channels --channel conda-forge)
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    conda_manager "${create[@]}" --quiet --prefix "$prefix" --file "$file" >&2
  cp "$file" "$prefix/fibra-environment.yml"
}

# On Debian and its relatives. Elsewhere the tests name what they lack.
ensure_system_packages() {
  command -v dpkg >/dev/null || return 0
  dpkg -s "$@" >/dev/null 2>&1 && return
  echo "Installing what the tests need: $*" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >&2
}
