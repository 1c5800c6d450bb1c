#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every guest test trusts the rig to notice a failure.

# shellcheck source=selftests/tap.sh
. selftests/tap.sh

# guest STATUS ARGUMENT...: run a guest in the scratch directory, and expect that status.
guest() {
	local status=0 top=$PWD

	(cd "$scratch" && "$top/selftests/vm/run" "${@:2}" >out 2>err) || status=$?
	((status == $1)) || { cat "$scratch/err" && false; }
}

passes_on_output_files_and_status() {
	# shellcheck disable=SC2016
	guest 3 -- sh -c 'echo "$0"; echo aside >&2; id -u >file; sleep 1000 & exit 3' "it's a, \$b"
	[[ $(<"$scratch/out") == "it's a, \$b" && $(<"$scratch/file") == 0 ]]
	grep -qx aside "$scratch/err"
}

fails_on_a_kernel_warning() {
	guest 125 -- sh -c 'echo "<4>WARNING: planted" >/dev/kmsg'
	grep -q 'WARNING: planted' "$scratch/err"
}

fails_on_an_early_end() {
	guest 125 -- /run/busybox poweroff -f
	grep -q 'ended before its command did' "$scratch/err"
}

fails_on_a_hang() {
	guest 125 --timeout 1 -- sleep 1000
	grep -q 'still running after 1 s' "$scratch/err"
}

refuses_bad_options() {
	guest 125 --kernel 5.4 -- true
	grep -q "kernel cannot be '5.4'" "$scratch/err"
	guest 125 --cpus 3 --nodes 2 -- true
	grep -q 'do not divide' "$scratch/err"
}

run_cases passes_on_output_files_and_status fails_on_a_kernel_warning fails_on_an_early_end \
	fails_on_a_hang refuses_bad_options
