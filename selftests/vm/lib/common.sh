# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Messages, and the cache that all checkouts share.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/kc2c

# What the controller and the tests link against.
# shellcheck disable=SC2034
libraries=(
	libbpf-dev libdw-dev libelf-dev libiberty-dev libjson-c-dev libkmod-dev libmnl-dev
	libncurses-dev libnl-genl-3-dev libzstd-dev libzydis-dev
)

note() {
	echo "${0##*/}: $*" >&2
}

# 125 is the status that env and timeout use for a failure of their own.
die() {
	note "$@"
	exit 125
}

# cached NAME COMMAND...: print the directory of entry NAME, after COMMAND has filled it once.
# COMMAND starts in that directory. An interrupted fill leaves no stamp and starts afresh.
cached() {
	local dir=$cache/$1

	shift
	if [[ ! -e $dir/.complete ]]; then
		mkdir -p "$cache"
		(
			flock 9
			[[ ! -e $dir/.complete ]] || exit 0
			note "preparing $dir (once)"
			rm -rf "$dir"
			mkdir "$dir"
			cd "$dir" || exit
			"$@" >&2 9>&-
			touch "$dir/.complete"
		) 9>"$dir.lock"
	fi
	echo "$dir"
}
