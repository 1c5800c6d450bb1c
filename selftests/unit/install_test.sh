#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "make install" leaves. "make test-packages" also runs the result in a guest.

# shellcheck source=selftests/tap.sh
. selftests/tap.sh

kernel=$(selftests/vm/fetch kernel 6.12 x86_64)
release=$(<"$kernel/release")

stage() {
	make -s KDIR="$kernel/build" MODDIR="build/modules/$release" KERNEL_CHANGED= \
		MODULE="$scratch/kc2c.ko" DESTDIR="$scratch/root" PREFIX=/opt/kc2c "$@" >/dev/null
}

# installed FIELD: of the module.
installed() {
	/sbin/modinfo -F "$1" "$scratch/root/lib/modules/$release/updates/kc2c.ko"
}

installs_and_uninstalls() {
	local command

	stage install
	"$scratch/root/opt/kc2c/bin/kc2c" --version
	[[ $(installed vermagic) == "$release "* ]]
	for command in record start status stop report top layout diff doctor; do
		grep -q "^kc2c-$command \\\\- ." "$scratch/root/opt/kc2c/share/man/man1/kc2c-$command.1"
	done
	stage uninstall
	[[ ! $(find "$scratch/root" -type f) ]]
}

installs_the_signed_module() {
	openssl req -new -x509 -newkey rsa:2048 -nodes -subj /CN=selftest \
		-keyout "$scratch/key" -outform DER -out "$scratch/cert" 2>/dev/null
	stage sign KEY="$scratch/key" CERT="$scratch/cert"
	stage install-module
	[[ $(installed signer) == selftest ]]
}

describes_the_module_to_dkms() {
	local version

	version=$(build/kc2c --version | cut -d' ' -f2)
	stage install-dkms
	cd "$scratch/root/usr/src/kc2c-$version" || return
	ls Kbuild kmod/main.c include/uapi/kc2c.h >/dev/null
	# shellcheck source=/dev/null
	. ./dkms.conf
	[[ $PACKAGE_NAME-$PACKAGE_VERSION == "kc2c-$version" ]]
	[[ $release =~ $BUILD_EXCLUSIVE_KERNEL && ! 5.15.0 =~ $BUILD_EXCLUSIVE_KERNEL ]]
}

run_cases installs_and_uninstalls installs_the_signed_module describes_the_module_to_dkms
