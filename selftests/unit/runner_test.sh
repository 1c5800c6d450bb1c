#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The last line of "make test" must never count a skip, a crash or silence as a pass.

# shellcheck source=selftests/tap.sh
. selftests/tap.sh

# ends_on SUMMARY SCRIPT: the runner's last line and status, when the script is the only test.
ends_on() {
	local status=0

	mkdir -p "$scratch/selftests/unit"
	cp selftests/run-tests "$scratch/selftests"
	install /dev/stdin "$scratch/selftests/unit/only_test.sh" <<<"#!/bin/sh"$'\n'"$2"
	ALSO='' "$scratch/selftests/run-tests" >"$scratch/out" || status=$?
	[[ "$(tail -n 1 "$scratch/out"); status $status" == "$1" ]]
}

counts_passes_and_failures() {
	ends_on '2 passed, 0 failed; status 0' 'echo 1..2; echo ok 1 a; echo ok 2 b'
	ends_on '1 passed, 1 failed; status 1' 'echo 1..2; echo ok 1 a; echo not ok 2 b'
}

counts_skips_apart() {
	ends_on '1 passed, 0 failed; status 0' 'echo 1..2; echo ok 1 a; echo "ok 2 # SKIP no PMU"'
	grep -q '^skipped: .*no PMU' "$scratch/out"
}

fails_a_test_that_ends_early() {
	ends_on '1 passed, 1 failed; status 1' 'echo 1..2; echo ok 1 a'
	ends_on '1 passed, 1 failed; status 1' 'echo 1..1; echo ok 1 a; exit 139'
	ends_on '0 passed, 1 failed; status 1' true
}

run_cases counts_passes_and_failures counts_skips_apart fails_a_test_that_ends_early
