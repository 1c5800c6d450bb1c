#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest with no PMU: the software source's top five lines against the exact counts.
# usage: accuracy.sh [SECONDS [WORKLOAD...]]
set -euo pipefail

seconds=${1:-20}
workloads=("${@:2}")
((${#workloads[@]})) || workloads=(file dentry memcg task-group pipe eventfd open graded)
out=${KC2C_KEEP:-$TMPDIR}

# Each reads "phys count", hottest first. A line under a twentieth of the first is no finding.
top_five() {
	awk 'NR == 1 { first = $2 } NR <= 5 && $2 * 20 >= first'
}

# The recording and the exact counts take turns on one run, so that neither disturbs the other.
measure() {
	local name=$1 limit=$((seconds + 600)) workload

	case $name in
	file | dentry | memcg | task-group) cases "$name" $limit >/dev/null & ;;
	graded) graded $limit >/dev/null & ;;
	*) objects $limit "$name" >/dev/null & ;;
	esac
	workload=$!
	sleep 0.5
	kc2c record --duration "$seconds" -o "$out/$name.data" 2>"$out/$name.log"
	echo start >/proc/simpmu/control
	sleep 2
	echo stop >/proc/simpmu/control
	head -100 /proc/simpmu/lines | cut -d' ' -f1,3 >"$out/$name.exact"
	kill $workload
	wait $workload || true
	kc2c report --json "$out/$name.data" | jq -r '.lines[] | "\(.phys) \(.inferred)"' >"$out/$name.found"
}

# Lines of nearly equal heat can come in any order, so "close" also accepts any line
# that has at least three quarters of the transfers of the last one wanted.
score() {
	awk -v name="$1" '
		FILENAME == ARGV[1] { exact[$1] = $2; next }
		FILENAME == ARGV[2] { wanted[$1]; nr_wanted++; least = $2; next }
		{ found++; right += $1 in wanted; near += exact[$1] >= least * 0.75 }
		END {
			printf "%-12s %6d %6d %6d %10.2f %7.2f %6.2f\n", name, nr_wanted, found, right,
			       found ? right / found : 0, right / nr_wanted, found ? near / found : 0
		}' "$out/$1.exact" <(top_five <"$out/$1.exact") <(top_five <"$out/$1.found")
}

echo "workload     wanted  found  right  precision  recall  close"
for name in "${workloads[@]}"; do
	measure "$name"
	score "$name"
done | tee "$out/scores"
awk '{ p += $5; r += $6; c += $7 }
	END { printf "%-33s %10.2f %7.2f %6.2f\n", "mean", p / NR, r / NR, c / NR }' "$out/scores"
