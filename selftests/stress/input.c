// SPDX-License-Identifier: GPL-2.0
/* Addresses, offsets and messages that no honest PMU or client would send. */
#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "stress.h"
#include "util/base.h"

#define DEVICE_PHYS 0xfed00000
#define SECRET "not for the client"
#define WILD_PER_START 128
#define NOBODY 65534
#define MAX_WAITS 100000

static const char *const landmarks[] = { "global", "kmalloc",	   "vmalloc",	  "percpu",
					 "stack",  "percpu_alloc", "struct_page", "anon_page",
					 "task",   "file_page",	   "memcg",	  "page_table" };

static u64 known[ARRAY_SIZE(landmarks)];

/* Returns the fixture. Two of its pages are full of the secret. */
static int learn_landmarks(void)
{
	const size_t size = getpagesize();
	char *anon = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *file = mmap(NULL, size, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const int fixture = fixture_open();

	for (size_t i = 0; i < size; i++)
		anon[i] = file[i] = SECRET[i % sizeof(SECRET)];
	fixture_command(fixture, "pages %p %p", anon, file);
	for (size_t i = 0; i < ARRAY_SIZE(landmarks); i++)
		known[i] = fixture_plant(fixture, landmarks[i]).addr;
	return fixture;
}

/* At every distance from something real: so guard pages, holes, and the ends of each region. */
static u64 wild_address(void)
{
	static const u64 edges[] = { 1,
				     1ULL << 47,
				     1ULL << 56,
				     1ULL << 63,
				     -(1ULL << 47),
				     -(1ULL << 56),
				     -(1ULL << 41),
				     -0xa00000ULL,
				     -1ULL };
	const u64 distance = random_word() >> random_below(64);
	u64 base = known[random_below(ARRAY_SIZE(known))];

	if (!random_below(4))
		base = random_below(2) ? edges[random_below(ARRAY_SIZE(edges))] : (u64)&distance;
	return random_below(2) ? base + distance : base - distance;
}

static void submit_wild(struct client *client, u32 count)
{
	u64 *addrs __free = xcalloc(count, sizeof(*addrs));

	for (u32 i = 0; i < count; i++)
		addrs[i] = i < ARRAY_SIZE(known) ? known[i] : wild_address();
	CHECK(!submit_addresses(client, addrs, count));
}

static void check_no_secret(const struct client *client)
{
	for (u32 attr = 0; attr <= KC2C_A_MAX; attr++)
		if (client->reply[attr].size)
			CHECK(!memmem(client->reply[attr].data, client->reply[attr].size, SECRET,
				      7));
}

static bool has_line(const struct client *client, u64 phys)
{
	const struct kc2c_line *lines = client->reply[KC2C_A_LINES].data;

	for (size_t i = 0; i < ROWS(client, KC2C_A_LINES, *lines); i++)
		if (lines[i].space == KC2C_SPACE_PHYSICAL && lines[i].addr == phys)
			return true;
	return false;
}

/* Through the handler, which the other PMU's NMIs interrupt, and then by submission. */
void wild_addresses(u32 count)
{
	const int fixture = learn_landmarks();
	const u64 device = read_number("/sys/module/fixture/parameters/device_addr", "");
	struct client *client = connect_client();
	u64 nested = 0;
	u32 injected;

	put_injector(begin_start(client, KC2C_F_OWNED));
	CHECK(!client_call(client));
	fixture_command(fixture, "inject %llx", device);
	snapshot(client);
	CHECK(has_line(client, DEVICE_PHYS));

	for (injected = 0; injected < count || !nested; injected++) {
		CHECK(injected < MAX_WAITS);
		fixture_command(fixture, "inject %llx", wild_address());
		if (injected % 100 == 99)
			nested = snapshot(client)->discarded[KC2C_DROP_NESTED];
	}
	check_no_secret(client);
	finish(client);

	CHECK(!start_submitted(client, &offsets));
	submit_wild(client, count);
	CHECK(snapshot(client)->seen == count);
	check_no_secret(client);
	finish(client);
	tell("%u addresses sampled, %u submitted; %llu nested handlers", injected, count, nested);
}

/* The only text that offsets may lead to is the name of a real cache. */
static u32 check_cache_names(const struct client *client)
{
	const struct kc2c_owner *owners = client->reply[KC2C_A_OWNERS].data;
	u32 count = 0;

	for (size_t i = 0; i < ROWS(client, KC2C_A_OWNERS, *owners); i++) {
		char *path __free = xasprintf("/sys/kernel/slab/%s", owners[i].name);

		if (owners[i].kind != KC2C_OWNER_SLAB || !owners[i].name[0])
			continue;
		CHECK(!access(path, F_OK));
		count++;
	}
	return count;
}

static void spoil(struct kc2c_offsets *wrong)
{
	const size_t pointers = offsetof(struct kc2c_offsets, states) / sizeof(u32);
	u32 words[sizeof(*wrong) / sizeof(u32)];

	memcpy(words, wrong, sizeof(words));
	words[random_below(pointers)] = random_below(8) ? 8 * random_below(32) : random_word();
	for (int i = 0; i < 16; i++)
		words[pointers + random_below(ARRAY_SIZE(words) - pointers)] = 8 *
									       random_below(512);
	memcpy(wrong, words, sizeof(words));
}

void wrong_offsets(u32 count)
{
	struct client *client = connect_client();
	u32 refused = 0, names = 0;

	learn_landmarks();
	for (u32 i = 0; i < count; i++) {
		struct kc2c_offsets wrong = offsets;
		int result;

		seed_random(i);
		if (i)
			spoil(&wrong);
		result = start_submitted(client, &wrong);
		CHECK(!result || (result == -EINVAL && client->message[0]));
		refused += !!result;
		if (result)
			continue;
		submit_wild(client, WILD_PER_START);
		snapshot(client);
		check_no_secret(client);
		names += check_cache_names(client);
		finish(client);
	}
	CHECK(names);
	tell("%u sets of offsets, %u refused; all %u cache names were real", count, refused, names);
}

static struct nlmsghdr *valid_request(struct client *client)
{
	struct {
		struct kc2c_sample sample;
		u64 frames[3];
	} record = { { .addr = known[0], .ip = known[0], .data_src = SRC_HITM, .nr_frames = 3 } };
	struct nlmsghdr *request;

	if (!random_below(3)) {
		request = client_request(client, KC2C_CMD_START);
		mnl_attr_put_u32(request, KC2C_A_FLAGS, KC2C_F_OWNED);
		put_injector(request);
		mnl_attr_put_u32(request, KC2C_A_PID, getpid());
		mnl_attr_put_u64(request, KC2C_A_MEMORY, KC2C_MIN_MEMORY);
		mnl_attr_put(request, KC2C_A_CONTEXT, sizeof(record), &record);
		return request;
	}
	if (random_below(2)) {
		request = client_request(client, KC2C_CMD_SUBMIT);
		mnl_attr_put(request, KC2C_A_SAMPLES, sizeof(record), &record);
		mnl_attr_put_u64(request, KC2C_A_LOST, 1);
		return request;
	}
	request = client_request(client, random_below(KC2C_CMD_LOOKUP + 2));
	mnl_attr_put_u64(request, random_below(KC2C_A_MAX + 2), random_word());
	return request;
}

/* The netlink header stays sound, but for its length, so that the message reaches the module. */
static void mangle(struct nlmsghdr *request)
{
	u8 *payload = mnl_nlmsg_get_payload(request);
	const size_t len = mnl_nlmsg_get_payload_len(request);

	for (u64 changes = random_below(4); changes; changes--) {
		u8 *byte = &payload[random_below(len)];

		*byte = random_below(2) ? *byte ^ 1 << random_below(8) : random_word();
	}
	if (!random_below(8))
		request->nlmsg_len -= random_below(len);
}

void malformed_messages(u32 count)
{
	struct client *client = connect_client();
	const int fixture = learn_landmarks();
	u32 refused = 0;

	for (u32 i = 0; i < count; i++) {
		struct nlmsghdr *request;
		bool needs_idle;

		seed_random(i);
		request = valid_request(client);
		needs_idle = ((struct genlmsghdr *)mnl_nlmsg_get_payload(request))->cmd ==
			     KC2C_CMD_START;

		/* Put the module in the state that lets the message get furthest. */
		if (needs_idle && client_state(client) != KC2C_STATE_IDLE)
			finish(client);
		else if (!needs_idle && client_state(client) == KC2C_STATE_IDLE)
			CHECK(!start_submitted(client, &offsets));

		seed_random(i);
		mangle(valid_request(client));
		refused += client_call(client) < 0;
		fixture_command(fixture, "inject %llx", known[0]);
	}
	if (client_state(client) != KC2C_STATE_IDLE)
		finish(client);
	CHECK(refused && refused < count);
	tell("%u messages, %u refused", count, refused);
}

enum outsider {
	ORDINARY_USER,
	NET_ADMIN,
	ROOT_OF_NAMESPACE,
	NR_OUTSIDERS
};

static void try_as(enum outsider who, u32 count)
{
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {
		{ .effective = CAP_TO_MASK(CAP_NET_ADMIN), .permitted = CAP_TO_MASK(CAP_NET_ADMIN) }
	};
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct client *client;

	if (who == ORDINARY_USER)
		CHECK(!setuid(NOBODY));
	else if (who == NET_ADMIN)
		CHECK(!syscall(SYS_capset, &header, sets));
	else
		CHECK(!unshare(CLONE_NEWUSER | CLONE_NEWNET));

	client = connect_client();
	CHECK(client_command(client, KC2C_CMD_SNAPSHOT) == -EPERM);
	CHECK(start(client, 0) == -EPERM);
	while (count--) {
		mangle(valid_request(client));
		CHECK(client_call(client) < 0);
		for (u32 attr = 0; attr <= KC2C_A_MAX; attr++)
			CHECK(!client->reply[attr].size);
	}
	exit(0);
}

/* Whatever they send, they get an error and nothing else, and the recording goes on. */
void unprivileged(u32 count)
{
	struct client *client = connect_client();
	int status;

	inject_in_background();
	CHECK(!start(client, KC2C_F_OWNED));
	for (enum outsider who = 0; who < NR_OUTSIDERS; who++) {
		if (!fork())
			try_as(who, count);
		CHECK(wait(&status) > 0 && !status);
		CHECK(client_state(client) == KC2C_STATE_RUNNING);
	}
	CHECK(finish(client));
	tell("%d kinds of outsider, %u messages each, all refused", NR_OUTSIDERS, count);
}
