// SPDX-License-Identifier: GPL-2.0
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <linux/netlink.h>
#include <linux/pid.h>
#include <linux/slab.h>

#include "recording.h"
#include "sampler.h"

static DEFINE_MUTEX(recording_lock);
static struct kc2c_recording *the_recording;
/* Read without the lock, so that closing any other socket need not wait for it. */
static u32 last_owner_portid;

struct kc2c_recording *kc2c_recording_lock(void)
{
	mutex_lock(&recording_lock);
	return the_recording;
}

void kc2c_recording_unlock(void)
{
	mutex_unlock(&recording_lock);
}

/*
 * The thread stays on the CPU that made the summary: if it moved, the summary
 * would follow it from cache to cache. It is not bound, so hotplug and taskset
 * can still move it.
 */
static int run_epochs(void *data)
{
	struct kc2c_recording *recording = data;
	unsigned int ms = KC2C_FIRST_EPOCH_MS;

	set_cpus_allowed_ptr(current, cpumask_of(recording->collector->home_cpu));
	set_user_nice(current, MIN_NICE);
	for (;;) {
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		if (schedule_timeout(msecs_to_jiffies(ms)))
			continue;
		kc2c_sampler_check(recording->sampler);
		ms = kc2c_collector_collect(recording->collector);
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

struct kc2c_recording *kc2c_recording_start(struct kc2c_request *request, struct kc2c_client client,
					    struct netlink_ext_ack *extack)
{
	struct kc2c_recording *recording;
	int err = -ENOMEM;

	lockdep_assert_held(&recording_lock);
	recording = kvzalloc(sizeof(*recording), GFP_KERNEL);
	if (!recording)
		goto err_request;
	recording->request = request;

	recording->collector = kc2c_collector_create(request, extack);
	err = PTR_ERR_OR_ZERO(recording->collector);
	if (err)
		goto err_recording;

	recording->sampler = kc2c_sampler_start(recording->collector, extack);
	err = PTR_ERR_OR_ZERO(recording->sampler);
	if (err)
		goto err_collector;

	recording->thread = kthread_run(run_epochs, recording, "kc2c_collector");
	err = PTR_ERR_OR_ZERO(recording->thread);
	if (err)
		goto err_sampler;

	if (request->flags & KC2C_F_OWNED) {
		recording->owner = client;
		WRITE_ONCE(last_owner_portid, client.portid);
		recording->owner_pid = get_pid(task_tgid(current));
	}
	recording->start_ns = ktime_get_ns();
	the_recording = recording;
	return recording;

err_sampler:
	kc2c_sampler_stop(recording->sampler);
err_collector:
	kc2c_collector_destroy(recording->collector);
err_recording:
	kvfree(recording);
err_request:
	kc2c_request_free(request);
	return ERR_PTR(err);
}

void kc2c_recording_stop(struct kc2c_recording *recording)
{
	lockdep_assert_held(&recording_lock);
	if (!recording->sampler)
		return;

	kthread_stop(recording->thread);
	recording->stop_ns = ktime_get_ns();
	kc2c_sampler_stop(recording->sampler);
	recording->sampler = NULL;
	kc2c_collector_finish(recording->collector);
}

void kc2c_recording_disown(struct kc2c_recording *recording)
{
	lockdep_assert_held(&recording_lock);
	put_pid(recording->owner_pid);
	recording->owner_pid = NULL;
}

void kc2c_recording_release(struct kc2c_recording *recording)
{
	kc2c_recording_stop(recording);
	kc2c_recording_disown(recording);
	the_recording = NULL;

	kc2c_symbols_free(&recording->departed);
	kc2c_collector_destroy(recording->collector);
	kc2c_request_free(recording->request);
	kvfree(recording);
}

bool kc2c_recording_is_owned_by(const struct kc2c_recording *recording, struct kc2c_client client)
{
	lockdep_assert_held(&recording_lock);
	return recording->owner_pid && recording->owner.net == client.net &&
	       recording->owner.portid == client.portid;
}

void kc2c_recording_flush(struct kc2c_recording *recording)
{
	lockdep_assert_held(&recording_lock);
	if (recording->sampler)
		kc2c_collector_collect(recording->collector);
}

void kc2c_recording_status(const struct kc2c_recording *recording, struct kc2c_status *status)
{
	const struct kc2c_collector *collector = recording->collector;

	lockdep_assert_held(&recording_lock);
	lockdep_assert_held(&collector->lock);

	status->id = recording->start_ns;
	status->duration_ns = (recording->stop_ns ?: ktime_get_ns()) - recording->start_ns;
	status->memory = collector->budget.memory;
	status->state = recording->sampler ? KC2C_STATE_RUNNING : KC2C_STATE_STOPPED;
	status->flags = recording->request->flags;
	if (!recording->owner_pid)
		status->flags &= ~KC2C_F_OWNED;
	status->line_size = collector->budget.summary.line_size;
	status->owner_pid = pid_vnr(recording->owner_pid);
	status->stats = collector->summary->stats;
	status->context_len = recording->context_len;
	memcpy(status->context, recording->context, recording->context_len);
}

static int socket_closed(struct notifier_block *block, unsigned long action, void *data)
{
	const struct netlink_notify *notify = data;
	const struct kc2c_client client = { notify->net, notify->portid };
	struct kc2c_recording *recording;

	if (action != NETLINK_URELEASE || notify->protocol != NETLINK_GENERIC ||
	    notify->portid != READ_ONCE(last_owner_portid))
		return NOTIFY_DONE;

	recording = kc2c_recording_lock();
	if (recording && kc2c_recording_is_owned_by(recording, client)) {
		kc2c_recording_stop(recording);
		kc2c_recording_disown(recording);
		if (!(recording->request->flags & KC2C_F_KEEP))
			kc2c_recording_release(recording);
	}
	kc2c_recording_unlock();
	return NOTIFY_DONE;
}

static void keep_symbols(struct kc2c_recording *recording, const struct module *module,
			 bool init_only)
{
	struct kc2c_symbol_query query = { .module = module, .init_only = init_only };
	struct kc2c_collector *collector = recording->collector;
	const struct kc2c_summary *summary = collector->summary;
	u32 nr_owners;

	kc2c_recording_flush(recording);
	mutex_lock(&collector->lock);
	query.sites = summary->sites;
	query.nr_sites = summary->nr_sites;
	query.owners = kc2c_owners_table(collector->owners, &nr_owners);
	query.frames = summary->stacks.words;
	query.nr_frames = summary->stacks.len;
	query.line_size = summary->size.line_size;
	/* Without memory these addresses go unnamed, which is all that can be done. */
	kc2c_symbols_add(&recording->departed, &query);
	mutex_unlock(&collector->lock);
}

/* A module's memory is about to go, or its init sections: take their names now. */
static int module_changed(struct notifier_block *block, unsigned long state, void *module)
{
	struct kc2c_recording *recording;

	if (state != MODULE_STATE_GOING && state != MODULE_STATE_LIVE)
		return NOTIFY_DONE;

	recording = kc2c_recording_lock();
	if (recording)
		keep_symbols(recording, module, state == MODULE_STATE_LIVE);
	kc2c_recording_unlock();
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = { .notifier_call = socket_closed };
static struct notifier_block module_notifier = { .notifier_call = module_changed };

int __init kc2c_recording_init(void)
{
	int err = register_module_notifier(&module_notifier);

	if (err)
		return err;
	err = netlink_register_notifier(&socket_notifier);
	if (err)
		unregister_module_notifier(&module_notifier);
	return err;
}

void kc2c_recording_exit(void)
{
	struct kc2c_recording *recording;

	netlink_unregister_notifier(&socket_notifier);
	unregister_module_notifier(&module_notifier);

	recording = kc2c_recording_lock();
	if (recording)
		kc2c_recording_release(recording);
	kc2c_recording_unlock();
}
