# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Cache entries for guest kernels. Each holds:
#   release     what uname -r prints
#   vmlinuz     the image
#   build       the KDIR to build modules against
#   boot        what the kernel's package would put in /boot
#   boot.cpio   busybox, and the modules that mount the host's files

latest_suite=trixie-backports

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

# unpack_stock SUITE ARCH METAPACKAGE: the kernel that a metapackage of headers leads to.
unpack_stock() {
	local headers release packages name

	headers=$(debian_depends "$1" "$2" "$3" 'linux-headers-.*')
	release=${headers#linux-headers-}
	mapfile -t packages < <(
		debian_depends "$1" "$2" "$headers" 'linux-headers-.*'
		debian_depends "$1" "$2" "linux-image-$release" 'linux-(base|binary|modules)-[0-9].*'
	)
	debian_unpack "$1" "$2" root "$headers" "linux-image-$release" "${packages[@]}"
	# Kbuild's helper programs run on the host.
	debian_unpack "$1" "$(dpkg --print-architecture)" root \
		"$(debian_depends "$1" "$2" "$headers" 'linux-kbuild-.*')"
	echo "$release" >release
	ln -s "root/usr/src/$headers" build
	sed -i "s|/usr/src/|$PWD/root/usr/src/|" build/Makefile
	mkdir boot
	for name in vmlinuz config System.map; do
		# Later packages leave it to their install scripts to fill /boot.
		ln "$(find root -path "*/boot/$name-$release" -o -path "*/modules/$release/$name")" \
			"boot/$name-$release"
	done
	ln -s "boot/vmlinuz-$release" vmlinuz
}

# add_toolchain ARCH: a kernel of a later release needs that release's compiler and C library.
add_toolchain() {
	local compiler target=${1/arm64/aarch64}-linux-gnu

	compiler=$(grep -om1 'gcc-[0-9]*' build/.kernelvariables)
	debian_unpack_all $latest_suite amd64 tools "$compiler-${target/_/-}" pahole libssl3t64
	debian_relocate tools tools/usr/{bin,libexec} root/usr/lib/linux-kbuild-*
	cat >>build/.kernelvariables <<-END
		override CROSS_COMPILE = $PWD/tools/usr/bin/$target-
		override PAHOLE = $PWD/tools/usr/bin/pahole
	END
}

# fill_kernel VERSION ARCH: one of Debian's own kernels.
fill_kernel() {
	local arch=${2/x86_64/amd64}

	case $1 in
	6.1) unpack_stock bookworm "$arch" "linux-headers-$arch" ;;
	6.12) unpack_stock bookworm "$arch" "linux-headers-6.12-$arch" ;;
	latest)
		unpack_stock $latest_suite "$arch" "linux-headers-$arch"
		add_toolchain "$2"
		;;
	esac
	pack_initramfs "$arch"
}

# fill_source VERSION
fill_source() {
	local suite=bookworm package=linux-source-$1

	if [[ $1 == latest ]]; then
		suite=$latest_suite
		package=$(debian_depends $suite amd64 linux-source 'linux-source-.*')
	fi
	debian_unpack $suite amd64 deb "$package"
	xz -dcT0 "deb/usr/src/$package.tar.xz" |
		tar -x --strip-components=1 --exclude=asic_reg --exclude=dts
	rm -r deb
}

# fill_checked VERSION debug|kcsan: a small kernel with run-time checks, built from source.
fill_checked() {
	local source lost kbuild

	source=$("$vm/fetch" source "$1")
	kbuild=(env -u MAKEFLAGS nice make -s -j"$(nproc)" -C "$source" O="$PWD/build")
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
