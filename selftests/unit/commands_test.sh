#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What all commands have in common: help, completion, and where their output goes.

# shellcheck source=selftests/tap.sh
. selftests/tap.sh

PATH=$PWD/build:$PATH
commands=(record start status stop report top layout diff doctor)
profile=selftests/unit/data/format-1.data
printers=("report $profile" "report --json $profile" "report --html $profile"
	"layout $profile dentry" "diff $profile $profile")

# completions WORD...: what Tab offers after the words.
completions() {
	bash -c '. /usr/share/bash-completion/bash_completion
		. user/completion.bash
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$* COMP_POINT=${#COMP_LINE}
		_kc2c kc2c && echo "${COMPREPLY[*]}"' bash kc2c "$@"
}

help_has_an_example() {
	local command

	for command in "${commands[@]}"; do
		[[ $(kc2c "$command" --help) == *$'\nExample'*" kc2c $command"* ]]
	done
}

# Completion reads --help. --usage lists the same options in another form.
completion_offers_every_command_and_option() {
	local command

	[[ $(completions '') == "--help --version ${commands[*]}" ]]
	[[ $(completions sta) == 'start status' ]]
	[[ $(completions record --dur) == --duration ]]
	for command in "${commands[@]}"; do
		diff <(completions "$command" -- | xargs -n1 printf '%s\n' | sort) \
			<(kc2c "$command" --usage | grep -oP -- '\[\K--[a-z-]+' | sort)
	done
}

# expect STATUS WORDS COMMAND...: it ends so, with the words on standard error, or else nothing.
expect() {
	local status=0 errors

	"${@:3}" 2>"$scratch/errors" || status=$?
	errors=$(<"$scratch/errors")
	((status == $1))
	[[ $errors == *"$2"* && ($2 || ! $errors) ]]
}

# Under a service manager SIGPIPE is ignored, and the write fails instead.
a_closed_pipe_ends_quietly() {
	local printer words reader writer

	mkfifo "$scratch/pipe"
	# shellcheck disable=SC2094 # the reader is there only so that the writer can open it
	exec {reader}<>"$scratch/pipe" {writer}>"$scratch/pipe" {reader}<&-
	for printer in "${printers[@]}"; do
		read -ra words <<<"$printer"
		expect 141 '' env --default-signal=PIPE kc2c "${words[@]}" >&"$writer"
		expect 0 '' env --ignore-signal=PIPE kc2c "${words[@]}" >&"$writer"
	done
}

a_full_disk_is_an_error() {
	local printer words

	for printer in "${printers[@]}"; do
		read -ra words <<<"$printer"
		expect 1 'standard output: No space left' kc2c "${words[@]}" >/dev/full
	done
}

# As in perf, -k takes a vmlinux where it does not mean kernel mode.
names_come_from_the_same_options_everywhere() {
	local option

	for option in --vmlinux --system-map; do
		expect 1 /no/such kc2c report "$option" /no/such $profile
		expect 1 /no/such kc2c layout "$option" /no/such $profile dentry
		expect 1 /no/such kc2c record "$option" /no/such -o "$scratch/data" -- true
	done
	expect 1 /no/such kc2c report -k /no/such $profile
	expect 1 /no/such kc2c layout -k /no/such $profile dentry
	expect 2 'nothing to record' kc2c record -k -u -- true
	expect 2 'nothing to record' kc2c top -k -u
}

run_cases help_has_an_example completion_offers_every_command_and_option \
	a_closed_pipe_ends_quietly a_full_disk_is_an_error names_come_from_the_same_options_everywhere
