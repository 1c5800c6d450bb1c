#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# guests: --poison --cpus 3
#
# The short form of "make stress". It ends by locking the kernel down, so no test can follow it.

exec "$KC2C_BUILD/selftests/stress/stress"
