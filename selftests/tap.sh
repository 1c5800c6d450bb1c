# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TAP for the tests that are about running other programs, and so are scripts.

# run_cases FUNCTION...: each runs in a shell of its own that stops at the first failing command,
# with an empty directory in $scratch.
run_cases() {
	local number=0 failed=0 name output status

	echo "1..$#"
	for name; do
		scratch=$(mktemp -d)
		output=$(
			set -euo pipefail
			trap 'echo "line $LINENO failed: $BASH_COMMAND"' ERR
			set -E
			"$name" 2>&1
		)
		status=$?
		rm -rf "$scratch"
		[[ ! $output ]] || echo "# ${output//$'\n'/$'\n'# }"
		((status == 0)) || { printf 'not ' && failed=1; }
		echo "ok $((++number)) $name"
	done
	return $failed
}
