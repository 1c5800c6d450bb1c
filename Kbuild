# SPDX-License-Identifier: GPL-2.0
obj-m := kc2c.o

kc2c-y := $(addprefix kmod/, \
	collector.o handler.o main.o netlink.o recording.o request.o sampler.o \
	snapshot.o submit.o symbols.o translate.o \
	owner.o owner_area.o owner_cgroup.o owner_node.o owner_page.o \
	owner_percpu.o owner_range.o owner_table.o)

# The controller is built from these too.
kc2c-y += $(addprefix include/kc2c/, \
	budget.o export.o prune.o stacks.o summary.o table.o)

ccflags-y := -I$(src)/include
