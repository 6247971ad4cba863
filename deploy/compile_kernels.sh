#!/bin/sh
# Fills NUMBA_CACHE_DIR with kernels for any CPU of this architecture, and for those with AVX2.
# kernels/machine_code.py loads the fastest that a CPU can run.
set -eu
targets=generic
# Kernels are compiled by running them, so the builder needs AVX2 too.
if ld.so --help | grep --quiet 'x86-64-v3 (supported'; then targets="$targets x86-64-v3"; fi

export POLYDRIFT_COMPILE=1
scratch=$(mktemp --directory)
cd "$scratch"
for target in $targets; do
    export NUMBA_CPU_NAME="$target" NUMBA_CPU_FEATURES=""
    polydrift demo --out demo --workers 1 --quiet >/dev/null
    polydrift run demo/views --out translations --workers 1 --quiet --topics 8 --fast \
        --source-lang en --pairs --passages --suggest-links >/dev/null
    rm -r ./*
done
rmdir "$scratch"
