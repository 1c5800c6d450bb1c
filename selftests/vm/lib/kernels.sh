# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Cache entries for guest kernels. Each holds:
#   release     what uname -r prints
#   vmlinuz     the image
#   build       the KDIR to build modules against
#   boot        what the kernel's package would put in /boot
#   boot.cpio   busybox, and the modules that mount the host's files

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
	local headers release packages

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
	sed -i "s| /usr/src/| $PWD/root/usr/src/|" build/Makefile
	ln -s root/boot boot
	ln -s "$(find root -type f -name 'vmlinuz*')" vmlinuz
}

# fill_kernel VERSION ARCH: one of Debian's own kernels.
fill_kernel() {
	local arch=${2/x86_64/amd64}

	case $1 in
	6.1) unpack_stock bookworm "$arch" "linux-headers-$arch" ;;
	6.12) unpack_stock bookworm "$arch" "linux-headers-6.12-$arch" ;;
	esac
	pack_initramfs "$arch"
}
