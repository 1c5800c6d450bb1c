#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On this machine's own cores: how often the software source gets each pattern right.
# usage: trials.sh [TRIALS [SECONDS [PATTERN...]]]
set -euo pipefail

trials=${1:-20} seconds=${2:-0.6} only=${*:3} failed=0
build=${KC2C_BUILD:-build}
profile=$(mktemp)
trap 'rm -f "$profile"' EXIT

# "NAME VERDICT" of the only line, or the report's conclusion.
answer() {
	"$build/kc2c" record -e software -u -o "$profile" -- \
		"$build/selftests/workloads/sharing" "$1" "$seconds" >/dev/null 2>&1
	"$build/kc2c" report --json "$profile" |
		jq -r 'if .lines == [] then .conclusion else .lines[0] | "\(.object.name) \(.verdict)" end'
}

# A finding may be missed once in twenty; a pattern with none must never have one.
while read -r pattern expected; do
	[[ ! $only || " $only " == *" $pattern "* ]] || continue
	right=0
	for ((i = 0; i < trials; i++)); do
		got=$(answer "$pattern")
		if [[ $got == "$expected" ]]; then right=$((right + 1)); else echo "# $pattern: $got"; fi
	done
	printf '%-16s %-20s %d of %d\n' "$pattern" "$expected" $right "$trials"
	[[ $expected == clean ]] && needed=$trials || needed=$((trials - trials / 20))
	((right >= needed)) || failed=1
done <<'END'
counters counters false
atomics counters false
refcount object false
refcount-by-all object mixed
cheap-writer setting false
one-counter total true
padded-counters clean
padded-refcount clean
read-only clean
private-misses clean
private-copies clean
one-cpu clean
migrate clean
END
exit $failed
