// SPDX-License-Identifier: GPL-2.0
/*
 * See "Statistical Profiling Extension Sample Record Specification" in the Arm
 * Architecture Reference Manual.
 *
 * A packet is a header of one or two bytes, and a payload whose size is in the
 * header's last byte. So packets that are newer than this file can be skipped.
 */
#include "spe/decode.h"

#define HEADER_END 0x01
#define HEADER_FIRST_EXTENDED 0x20
#define HEADER_LAST_EXTENDED 0x23
#define HEADER_FIRST_WITH_PAYLOAD 0x40

/* The low bits of these are an index, a class or a size. */
enum header {
	HEADER_EVENTS = 0x42, /* these two have four sizes */
	HEADER_SOURCE = 0x43,
	HEADER_OP_OTHER = 0x48,
	HEADER_OP_MEMORY = 0x49,
	HEADER_OP_BRANCH = 0x4a,
	HEADER_CONTEXT_EL1 = 0x64,
	HEADER_CONTEXT_EL2 = 0x65,
	HEADER_TIMESTAMP = 0x71,
	HEADER_TOTAL_LATENCY = 0x98,
	HEADER_PC = 0xb0,
	HEADER_DATA_VIRTUAL = 0xb2,
	HEADER_DATA_PHYSICAL = 0xb3,
};

#define HEADER_SIZE_BITS 0x30

/* The payload of HEADER_OP_MEMORY. */
#define OP_STORE 0x01
#define OP_SUBCLASS_MASK 0xe2
#define OP_SUBCLASS_EXTENDED 0x02
#define OP_ATOMIC 0x04
#define OP_EXCLUSIVE 0x08

/* The top byte of an address holds a tag, or the exception level. */
#define ADDRESS_BITS 56

static u64 virtual_address(u64 payload)
{
	return (s64)(payload << (64 - ADDRESS_BITS)) >> (64 - ADDRESS_BITS);
}

static void take_memory_op(struct spe_record *record, u64 payload)
{
	record->op = payload & OP_STORE ? SPE_OP_STORE : SPE_OP_LOAD;
	/* An exclusive load on its own writes nothing: the kernel waits with one. */
	if ((payload & OP_SUBCLASS_MASK) == OP_SUBCLASS_EXTENDED)
		record->atomic = payload & OP_ATOMIC ||
				 (payload & OP_EXCLUSIVE && payload & OP_STORE);
}

static void take_payload(struct spe_record *record, u8 header, u64 payload)
{
	if ((header & ~HEADER_SIZE_BITS) == HEADER_EVENTS) {
		record->events = payload;
	} else if ((header & ~HEADER_SIZE_BITS) == HEADER_SOURCE) {
		record->source = payload;
		record->has_source = true;
	} else if (header == HEADER_PC) {
		record->pc = virtual_address(payload);
	} else if (header == HEADER_DATA_VIRTUAL) {
		record->addr = virtual_address(payload);
	} else if (header == HEADER_DATA_PHYSICAL) {
		record->phys = payload & ((1ULL << ADDRESS_BITS) - 1);
	} else if (header == HEADER_TOTAL_LATENCY) {
		record->latency = payload;
	} else if (header == HEADER_OP_MEMORY) {
		take_memory_op(record, payload);
	} else if (header == HEADER_OP_BRANCH || header == HEADER_OP_OTHER) {
		record->op = header == HEADER_OP_BRANCH ? SPE_OP_BRANCH : SPE_OP_OTHER;
	} else if (header == HEADER_CONTEXT_EL1 || header == HEADER_CONTEXT_EL2) {
		record->context = payload;
		record->has_context = true;
	} else if (header == HEADER_TIMESTAMP) {
		record->timestamp = payload;
	}
}

static bool is_extended(u8 header)
{
	return header >= HEADER_FIRST_EXTENDED && header <= HEADER_LAST_EXTENDED;
}

static size_t payload_size(u8 header)
{
	return header < HEADER_FIRST_WITH_PAYLOAD ? 0 : 1U << ((header & HEADER_SIZE_BITS) >> 4);
}

/* The size of the packet at @bytes, or a lower bound if @len hides it. */
static size_t packet_size(const u8 *bytes, size_t len)
{
	if (!is_extended(bytes[0]))
		return 1 + payload_size(bytes[0]);
	return len < 2 ? 2 : 2 + payload_size(bytes[1]);
}

/* Returns whether the packet ends a record. */
static bool take_packet(struct spe_decoder *decoder, const u8 *packet)
{
	u64 payload = 0;

	/* The other extended headers have an index of 8 or more: none is of use. */
	if (packet[0] == HEADER_FIRST_EXTENDED)
		packet++;
	else if (is_extended(packet[0]))
		return false;

	if (packet[0] < HEADER_FIRST_WITH_PAYLOAD) {
		decoder->bad_bytes += packet[0] > HEADER_END;
		return packet[0] == HEADER_END;
	}
	for (size_t i = payload_size(packet[0]); i; i--)
		payload = payload << 8 | packet[i];
	take_payload(&decoder->record, packet[0], payload);
	return packet[0] == HEADER_TIMESTAMP;
}

/* The next packet, whole, or NULL if the bytes run out within it. */
static const u8 *next_packet(struct spe_decoder *decoder, const u8 **at, const u8 *end)
{
	const u8 *packet = *at;
	const size_t size = packet_size(packet, end - packet);

	if (likely(!decoder->nr_partial && size <= end - packet)) {
		*at += size;
		return packet;
	}
	while (*at < end) {
		decoder->partial[decoder->nr_partial++] = *(*at)++;
		if (decoder->nr_partial == packet_size(decoder->partial, decoder->nr_partial)) {
			decoder->nr_partial = 0;
			return decoder->partial;
		}
	}
	return NULL;
}

/* A trace that begins within a record yields a tail, which says nothing. */
static bool hand_over(struct spe_decoder *decoder, struct spe_record *record)
{
	*record = decoder->record;
	decoder->record = (struct spe_record){};
	return record->op != SPE_OP_MISSING;
}

bool spe_decode(struct spe_decoder *decoder, const u8 **at, const u8 *end,
		struct spe_record *record)
{
	while (*at < end) {
		const u8 *packet = next_packet(decoder, at, end);

		if (packet && take_packet(decoder, packet) && hand_over(decoder, record))
			return true;
	}
	return false;
}

bool spe_decode_rest(struct spe_decoder *decoder, struct spe_record *record)
{
	decoder->nr_partial = 0;
	return hand_over(decoder, record);
}
