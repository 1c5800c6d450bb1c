# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Cache entries for guest kernels. Each holds:
#   release     what uname -r prints
#   vmlinuz     the image
#   build       the KDIR to build modules against
#   boot        what the kernel's package would put in /boot
#   boot.cpio   busybox, and the modules that mount the host's files

declare -A debian_arch=([x86_64]=amd64 [arm64]=arm64 [powerpc64le]=ppc64el)

# pack_module NAME: add a module to the initramfs, after those that it needs.
pack_module() {
	local file needed

	file=$(grep -m1 -E "/${1//[-_]/[-_]}\.ko(\.xz)?\$" modules.list) || return 0 # built in
	[[ ! -e initramfs/$1.ko ]] || return 0
	xz -dcf "$file" >"initramfs/$1.ko"
	for needed in $(PATH=$PATH:/sbin modinfo -F depends "initramfs/$1.ko" | tr , ' '); do
		pack_module "$needed"
	done
	echo "$1.ko" >>initramfs/modules
}

# pack_initramfs ARCH
pack_initramfs() {
	local module

	mkdir initramfs
	touch initramfs/modules
	find . -name '*.ko' -o -name '*.ko.xz' >modules.list
	for module in virtio_pci virtio_console 9pnet_virtio 9p overlay; do
		pack_module "$module"
	done
	debian_unpack bookworm "$1" busybox busybox-static
	cp busybox/bin/busybox initramfs
	(cd initramfs && find . | cpio --quiet -o -H newc -R 0:0) >boot.cpio
	rm -r initramfs busybox modules.list
}

suite_of() {
	[[ $1 == latest ]] && echo trixie-backports || echo bookworm
}

# add_toolchain SUITE ARCH: a kernel of a later release needs that release's compiler and C library.
add_toolchain() {
	local compiler target=${2/arm64/aarch64}-linux-gnu

	compiler=$(grep -om1 'gcc-[0-9]*' build/.kernelvariables)
	debian_unpack_all "$1" amd64 tools "$compiler-${target/_/-}" pahole libssl3t64
	debian_relocate tools tools/usr/{bin,libexec} root/usr/lib/linux-kbuild-*
	cat >>build/.kernelvariables <<-END
		override CROSS_COMPILE = $PWD/tools/usr/bin/$target-
		override PAHOLE = $PWD/tools/usr/bin/pahole
	END
}

# fill_headers VERSION ARCH: enough of one of Debian's kernels to build modules for it.
fill_headers() {
	local suite headers arch=${debian_arch[$2]} series=''

	suite=$(suite_of "$1")
	[[ $1 != 6.12 ]] || series=6.12-
	# Exact versions leave the mirror, so start from the metapackage.
	headers=$(debian_depends "$suite" "$arch" "linux-headers-$series${arch/ppc64el/$2}" \
		'linux-headers-.*')
	debian_unpack "$suite" "$arch" root "$headers" \
		"$(debian_depends "$suite" "$arch" "$headers" 'linux-headers-.*')"
	# Kbuild's helper programs run on the host.
	debian_unpack "$suite" amd64 root \
		"$(debian_depends "$suite" "$arch" "$headers" 'linux-kbuild-.*')"
	echo "${headers#linux-headers-}" >release
	ln -s "root/usr/src/$headers" build
	sed -i "s|/usr/src/|$PWD/root/usr/src/|" build/Makefile
	[[ $1 != latest ]] || add_toolchain "$suite" "$2"
}

# Kbuild gives a module BTF only beside a vmlinux, which the headers of 6.1 leave out. They also
# lack resolve_btfids, but only modules that export BPF functions need that.
add_vmlinux() {
	local offset

	offset=$(LC_ALL=C grep -aboP '\xfd7zXZ\x00' vmlinuz | cut -d: -f1 | sed -n 1p)
	xz -dc --single-stream <(tail -c "+$((offset + 1))" vmlinuz) >build/vmlinux
	echo 'override RESOLVE_BTFIDS = true' >>build/.kernelvariables
}

# fill_kernel VERSION ARCH: one of Debian's kernels.
fill_kernel() {
	local suite release parts name arch=${debian_arch[$2]}

	fill_headers "$@"
	suite=$(suite_of "$1")
	release=$(<release)
	mapfile -t parts < <(
		debian_depends "$suite" "$arch" "linux-image-$release" 'linux-(base|binary|modules)-[0-9].*'
	)
	debian_unpack "$suite" "$arch" root "linux-image-$release" "${parts[@]}"
	mkdir boot
	for name in vmlinuz config System.map; do
		# Later packages leave it to their install scripts to fill /boot.
		ln "$(find root -path "*/boot/$name-$release" -o -path "*/modules/$release/$name")" \
			"boot/$name-$release"
	done
	ln -s "boot/vmlinuz-$release" vmlinuz
	[[ $1-$2 != 6.1-x86_64 ]] || add_vmlinux
	pack_initramfs "$arch"
}

# fill_source VERSION
fill_source() {
	local suite package=linux-source-$1

	suite=$(suite_of "$1")
	[[ $1 != latest ]] || package=$(debian_depends "$suite" amd64 linux-source 'linux-source-.*')
	debian_unpack "$suite" amd64 deb "$package"
	xz -dcT0 "deb/usr/src/$package.tar.xz" |
		tar -x --strip-components=1 --exclude=asic_reg --exclude=dts
	rm -r deb
}

# fill_checked VERSION debug|kcsan: a small kernel with run-time checks, built from source.
fill_checked() {
	local source lost kbuild

	source=$("$vm/fetch" source "$1")
	kbuild=(env -u MAKEFLAGS nice make -s -j"$(nproc)" -C "$source" O="$PWD/build")
	# Clang's instrumentation for KCSAN is the more complete.
	[[ $2 != kcsan ]] || kbuild+=(LLVM=1)
	grep -hE '^(# )?CONFIG_' "$vm/config/base.config" "$vm/config/$2.config" >wanted
	"${kbuild[@]}" KCONFIG_ALLCONFIG="$PWD/wanted" allnoconfig
	lost=$(grep ^CONFIG wanted | grep -vxFf build/.config || true)
	[[ ! $lost ]] || die "Linux $1 does not take these settings: $lost"
	note "building Linux $1, which takes some minutes"
	"${kbuild[@]}" LOCALVERSION="-$2" bzImage modules
	cp build/include/config/kernel.release release
	ln -s build/arch/x86/boot/bzImage vmlinuz
	mkdir boot
	cp build/System.map "boot/System.map-$(<release)"
	cp build/.config "boot/config-$(<release)"
	pack_initramfs amd64
}
