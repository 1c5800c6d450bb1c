// SPDX-License-Identifier: GPL-2.0
#include "soft/passage.h"

#define REACH 64U /* bytes on either side */
#define SMALLEST_PAGE 4096U
#define CACHE_BITS 12

/* An exec, a compiler or a new module can put other code at the same address. */
#define USER_TRUST_NS (200 * NSEC_PER_MSEC)
#define KERNEL_TRUST_NS (2 * NSEC_PER_SEC)

struct entry {
	u64 ip;
	u64 digest; /* of the bytes: reading them again is cheaper than decoding */
	u64 expires;
	u32 pid;
	struct passage passage;
};

struct passages {
	struct entry slots[1 << CACHE_BITS];
};

/* The bytes from @first to @last are there; the address is that of bytes[REACH]. */
struct text {
	union {
		u8 bytes[2 * REACH];
		u64 words[2 * REACH / sizeof(u64)];
	};
	u64 ip;
	u32 first;
	u32 last;
};

struct passages *passages_create(void)
{
	return xcalloc(1, sizeof(struct passages));
}

void passages_destroy(struct passages *passages)
{
	free(passages);
}

static bool read_text(const struct memory *memory, u64 ip, struct text *text)
{
	const u32 in_page = ip % SMALLEST_PAGE;

	*text = (struct text){ .ip = ip, .last = 2 * REACH };
	if (memory_read(memory, ip - REACH, text->bytes, sizeof(text->bytes)))
		return true;

	/* The neighbouring page need not be mapped. */
	text->first = REACH - min(REACH, in_page);
	text->last = REACH + min(REACH, SMALLEST_PAGE - in_page);
	return memory_read(memory, ip - REACH + text->first, text->bytes + text->first,
			   text->last - text->first);
}

static bool decode(const struct text *text, u32 at, u32 end, struct insn *insn)
{
	return x86_decode(text->bytes + at, end - at, text->ip - REACH + at, insn);
}

/* Whether decoding from @at leads to the address exactly. */
static bool decode_before(const struct text *text, u32 at, struct passage *passage)
{
	struct insn insns[REACH];
	u32 len = 0;

	while (at < REACH) {
		if (!decode(text, at, REACH, &insns[len]))
			return false;
		at += insns[len].length;
		len = insn_ends_flow(&insns[len]) ? 0 : len + 1;
	}
	passage->at = min_t(u32, len, PASSAGE_BEFORE);
	memcpy(passage->insns, insns + len - passage->at, passage->at * sizeof(*insns));
	return true;
}

/*
 * x86 cannot be decoded backwards. But a decoder that starts in the middle of an
 * instruction falls into step within a few, so the earliest start is the surest.
 */
static void decode_passage(const struct text *text, struct passage *passage)
{
	u32 at = text->first;

	while (!decode_before(text, at, passage))
		at++;

	passage->len = passage->at;
	for (at = REACH; passage->len < passage->at + PASSAGE_AFTER;) {
		struct insn *insn = &passage->insns[passage->len];

		if (!decode(text, at, text->last, insn))
			break;
		passage->len++;
		at += insn->length;
		if (insn_ends_flow(insn))
			break;
	}
}

static u64 digest_of(const struct text *text)
{
	u64 digest = text->ip;

	for (size_t i = 0; i < ARRAY_SIZE(text->words); i++)
		digest = kc2c_hash(digest, text->words[i]);
	return digest;
}

const struct passage *passage_at(struct passages *passages, const struct memory *memory, u64 ip,
				 u64 now)
{
	struct entry *entry = &passages->slots[kc2c_hash(0, ip) >> (64 - CACHE_BITS)];
	const u32 pid = kc2c_is_kernel(ip) ? 0 : memory->pid;
	struct text text;

	if (entry->ip == ip && entry->pid == pid && now < entry->expires)
		return &entry->passage;
	if (!read_text(memory, ip, &text))
		return NULL;
	if (entry->digest != digest_of(&text))
		decode_passage(&text, &entry->passage);
	entry->ip = ip;
	entry->pid = pid;
	entry->digest = digest_of(&text);
	entry->expires = now + (pid ? USER_TRUST_NS : KERNEL_TRUST_NS);
	return &entry->passage;
}
