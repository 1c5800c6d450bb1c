#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On this machine's own cores: the throughput that a workload loses to the software source.
# usage: slowdown.sh [PAIRS [SECONDS [PATTERN...]]]
set -euo pipefail

pairs=${1:-11} seconds=${2:-0.6}
patterns=("${@:3}")
((${#patterns[@]})) || patterns=(compute padded-counters read-only private-misses atomics ping-pong)
build=${KC2C_BUILD:-build}
profile=$(mktemp)
trap 'rm -f "$profile"' EXIT

# Runs with and without alternate, so that a drift of the machine falls on both.
losses() {
	local workload=("$build/selftests/workloads/sharing" "$1" "$seconds") alone recorded

	for ((i = 0; i < pairs; i++)); do
		alone=$("${workload[@]}")
		recorded=$("$build/kc2c" record -e software -u -o "$profile" -- "${workload[@]}" 2>/dev/null)
		echo $((10000 - 10000 * recorded / alone))
	done
}

echo "pattern           median  quartiles"
for pattern in "${patterns[@]}"; do
	losses "$pattern" | sort -n | awk -v name="$pattern" '
		function at(part) { return loss[int((NR - 1) * part + 1.5)] / 100 }
		{ loss[NR] = $1 }
		END { printf "%-16s %6.1f%%  %.1f%% to %.1f%%\n", name, at(0.5), at(0.25), at(0.75) }'
done
