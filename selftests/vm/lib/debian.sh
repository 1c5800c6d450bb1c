# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Unpacks Debian packages of any suite and architecture without installing them. Apt keeps its
# state in the cache, so this needs no privilege and leaves the host's packages alone.

# debian_mirror LABEL: the address that the host's apt uses for that archive.
debian_mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sed -n 1p
}

# debian_sources SUITE: a sources.list for the suite, and for what it builds on.
debian_sources() {
	local release=${1%-backports} mirror security
	local deb="deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"

	mirror=${KC2C_MIRROR:-$(debian_mirror Debian)}
	security=$(debian_mirror Debian-Security)
	[[ $mirror ]] || die "apt knows no Debian mirror: run apt-get update, or set KC2C_MIRROR"
	echo "$deb $mirror $release main"
	[[ ! $security ]] || echo "$deb $security $release-security main"
	[[ $1 == "$release" ]] || echo "$deb $mirror $1 main"
}

# debian_apt SUITE ARCH TOOL ARGUMENT...: run apt-TOOL on a system with nothing installed.
debian_apt() {
	local state=$cache/apt/$1-$2
	local options=(
		-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o Dir::State::Lists="$state/lists" -o Dir::State::Status=/dev/null
		-o Dir::Cache="$state" -o Dir::Cache::PkgCache=pkgcache.bin
		-o APT::Architecture="$2" -o APT::Architectures="$2" -o APT::Sandbox::User="$(id -un)"
		-o Acquire::Languages=none -o Acquire::Retries=3 -o Debug::NoLocking=true
	)

	hash apt-get dpkg-deb 2>/dev/null ||
		die "fetching from Debian takes apt, dpkg and debian-archive-keyring: install them"
	[[ $1 != *-backports ]] || options+=(-t "$1")
	mkdir -p "$state/lists/partial"
	(
		flock 8
		# A mirror drops superseded versions, so an old index is of no use.
		if [[ ! $(find "$state" -maxdepth 1 -name updated -mmin -120) ]]; then
			debian_sources "$1" >"$state/sources.list"
			apt-get -qq "${options[@]}" --error-on=any update >&2
			touch "$state/updated"
		fi
	) 8>"$state/lock"
	"apt-$3" "${options[@]}" "${@:4}"
}

# debian_depends SUITE ARCH PACKAGE PATTERN: the package's dependencies that match the pattern.
debian_depends() {
	debian_apt "$1" "$2" cache depends "$3" | sed -En "s/^ *\|?Depends: ($4)\$/\1/p"
}

# debian_unpack SUITE ARCH DIRECTORY PACKAGE...
debian_unpack() {
	local debs

	mkdir -p "$3"
	debs=$(mktemp -d "$PWD/debs.XXXXXX")
	(cd "$debs" && debian_apt "$1" "$2" get -qq download "${@:4}")
	find "$debs" -name '*.deb' -print0 | xargs -0 -P "$(nproc)" -I{} dpkg-deb -x {} "$3"
	rm -r "$debs"
}

# debian_unpack_all SUITE ARCH DIRECTORY PACKAGE...: the packages and all that they depend on.
debian_unpack_all() {
	local packages dir link

	mapfile -t packages < <(
		debian_apt "$1" "$2" get -s --no-install-recommends install "${@:4}" |
			awk '$1 == "Inst" { print $2 "=" substr($3, 2) }'
	)
	((${#packages[@]})) || die "$1 does not have ${*:4} for $2"
	debian_unpack "$1" "$2" "$3" "${packages[@]}"
	# Merge /usr, as on an installed system, and keep links from leading out of the tree.
	for dir in bin sbin lib; do
		[[ ! -d $3/$dir ]] || cp -alf "$3/$dir" "$3/usr"
		rm -rf "${3:?}/$dir"
		ln -s "usr/$dir" "$3/$dir"
	done
	find "$3" -lname '/*' | while read -r link; do
		ln -sfnr "$(realpath -ms "$3$(readlink "$link")")" "$link"
	done
}

# debian_relocate ROOT DIRECTORY...: have the programs in the directories use ROOT's libraries.
debian_relocate() {
	local libs program

	libs=$(realpath "$1/usr/lib/x86_64-linux-gnu")
	find "${@:2}" -type f -executable | while read -r program; do
		patchelf --print-interpreter "$program" &>/dev/null || continue
		patchelf --set-interpreter "$libs/ld-linux-x86-64.so.2" "$program"
		patchelf --force-rpath --set-rpath "$libs" "$program"
	done
}
