/* SPDX-License-Identifier: GPL-2.0 */
/* Writes SPE records as a Neoverse core does, for tests in and outside the kernel. */
#ifndef KC2C_SELFTESTS_SPE_ENCODE_H
#define KC2C_SELFTESTS_SPE_ENCODE_H

#include <kc2c/port.h>

#define SPE_RECORD_SIZE 64

#define MIDR_N1 0x413fd0c1

#define SOURCE_L1 0x0
#define SOURCE_PEER_CORE 0x9
#define SOURCE_REMOTE 0xd

struct spe_access {
	u64 pc;
	u64 addr;
	u64 phys;
	u64 timestamp; /* 0 leaves it out, as for the context */
	u32 context;
	u32 events;
	u16 latency;
	u8 op; /* 0 loads, 1 stores */
	u8 source;
};

static inline u8 *spe_put(u8 *out, u8 header, u64 payload)
{
	*out++ = header;
	for (int size = 1 << (header >> 4 & 3); size; size--, payload >>= 8)
		*out++ = payload;
	return out;
}

static inline void spe_encode(const struct spe_access *access, u8 record[SPE_RECORD_SIZE])
{
	const u64 low = (1ULL << 56) - 1;
	const u64 non_secure = 1ULL << 63;
	const u64 level = kc2c_is_kernel(access->pc) ? 1ULL << 61 : 0;
	u8 *out = memset(record, 0, SPE_RECORD_SIZE);

	out = spe_put(out, 0xb0, (access->pc & low) | level | non_secure);
	if (access->context)
		out = spe_put(out, 0x64, access->context);
	out = spe_put(out, 0x49, access->op);
	out = spe_put(out, 0x62, access->events);
	out = spe_put(out, 0x98, access->latency);
	out = spe_put(out, 0xb2, access->addr & low);
	if (access->phys)
		out = spe_put(out, 0xb3, access->phys | non_secure);
	if (!(access->op & 1))
		spe_put(out, 0x43, access->source);
	if (access->timestamp)
		spe_put(record + SPE_RECORD_SIZE - 9, 0x71, access->timestamp);
	else
		record[SPE_RECORD_SIZE - 1] = 0x01;
}

#endif
