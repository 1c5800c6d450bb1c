# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for kc2c. Commands and options come from --help.

_kc2c() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword split choices i

	_init_completion -s || return
	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ ${words[1]} == record && ${COMP_WORDS[i]} == -- ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	if ((cword == 1)); then
		choices="--help --version $("$1" --help | sed -En 's/^  ([a-z]+)  .*/\1/p')"
	elif [[ $cur == -* ]]; then
		choices=$("$1" "${words[1]}" --help 2>/dev/null |
			sed -En 's/^ {2,6}(-., )?(--[^ ]+(, --[^ ]+)*).*/\2/p' | grep -oE -- '--[a-z0-9-]+')
	else
		_filedir
		return
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
}

complete -F _kc2c kc2c
