# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# Sourced by selftests/vm/run: what a guest needs for a simulated PMU.
#
# Reads $pmu, $cpus, $nodes, $memory_mb, $qemu_major, $build and $work. Sets
# pmu_cpu (QEMU's -cpu), pmu_qemu (its other arguments), pmu_params (for
# simpmu.ko) and pmu_targets (to be made first).
pmu_setup() {
	local device=$work/simpmu identity

	case $pmu in
	intel | none) identity=vendor=GenuineIntel,family=6,model=85,stepping=7 ;;
	spr) identity=vendor=GenuineIntel,family=6,model=143,stepping=8 ;;
	hybrid) identity=vendor=GenuineIntel,family=6,model=151,stepping=2 ;;
	amd) identity=vendor=AuthenticAMD,family=25,model=17,stepping=1 ;;
	esac

	# The limits are those of registers.h.
	if ((cpus > 16 || nodes > 8 || memory_mb > 3072)); then
		echo "The simulated PMU takes at most 16 CPUs, 8 nodes and 3072 MB." >&2
		return 1
	fi
	if [[ $pmu == hybrid ]] && ((cpus < 2)); then
		echo "--pmu hybrid needs two CPUs." >&2
		return 1
	fi

	# A fifth level of page tables only slows the emulator, and so do "fast"
	# strings: it would clear and copy memory a byte at a time.
	pmu_cpu=max,la57=off,erms=off,fsrm=off,$identity
	# QEMU 7.2 can leave stray bits in EFLAGS after cmpxchg16b. An interrupt that
	# comes just then returns with the trap flag set, and samples are many interrupts.
	if ((qemu_major < 8)); then
		pmu_cpu+=,cx16=off
	else
		pmu_cpu+=,fsrs=off
	fi
	pmu_qemu=(
		-object "memory-backend-file,id=simpmu,size=4M,share=on,mem-path=${device//,/,,}"
		-device "ivshmem-plain,memdev=simpmu"
		-plugin "${build//,/,,}/coherence.so,device=${device//,/,,}"
	)
	pmu_params=model=$pmu
	pmu_targets=(build/coherence.so)
}
