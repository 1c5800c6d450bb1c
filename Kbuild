# SPDX-License-Identifier: GPL-2.0
obj-m := kc2c.o
kc2c-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(src)/kmod/*.c $(src)/include/kc2c/*.c)))

ccflags-y := -I$(src)/include
