// SPDX-License-Identifier: GPL-2.0
/* A saved profile: a header, and its sections in one zstd frame with a checksum. */
#include "profile/file.h"

#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "profile/sections.h"

#define FORMAT_VERSION 1
#define MAX_SIZE (1U << 30) /* of the sections */
#define WINDOW_LOG 19 /* a few columns, which is as far back as matches are found */
#define PACKED_CHUNK 16384

struct header {
	u32 version;
	u32 frame_size;
};

/* The sections are packed as they are written: whole, they would double the memory of stop. */
struct packer {
	ZSTD_CCtx *context;
	VEC(u8) frame;
};

static void pack_some(struct packer *packer, ZSTD_inBuffer in, ZSTD_EndDirective directive)
{
	u8 bytes[PACKED_CHUNK];
	size_t pending;

	do {
		ZSTD_outBuffer out = { bytes, sizeof(bytes) };

		/* With the right size pledged, it can only run out of memory. */
		pending = ZSTD_compressStream2(packer->context, &out, &in, directive);
		if (ZSTD_isError(pending))
			out_of_memory();
		vec_append(&packer->frame, bytes, out.pos);
	} while (directive == ZSTD_e_end ? pending : in.pos < in.size);
}

static ssize_t pack(void *packer, const char *data, size_t size)
{
	pack_some(packer, (ZSTD_inBuffer){ data, size }, ZSTD_e_continue);
	return (ssize_t)size;
}

void profile_write(const struct profile *profile, FILE *file)
{
	struct packer packer = { .context = ZSTD_createCCtx() };
	FILE *sections = fopencookie(&packer, "w", (cookie_io_functions_t){ .write = pack });

	if (!packer.context || !sections)
		out_of_memory();
	ZSTD_CCtx_setParameter(packer.context, ZSTD_c_checksumFlag, 1);
	ZSTD_CCtx_setParameter(packer.context, ZSTD_c_windowLog, WINDOW_LOG);
	ZSTD_CCtx_setPledgedSrcSize(packer.context, profile_encoded_size(profile));
	profile_encode(profile, sections);
	fclose(sections);
	pack_some(&packer, (ZSTD_inBuffer){}, ZSTD_e_end);
	ZSTD_freeCCtx(packer.context);

	fputs(PROFILE_MAGIC, file);
	fwrite(&(struct header){ FORMAT_VERSION, packer.frame.len }, sizeof(struct header), 1,
	       file);
	fwrite(packer.frame.items, 1, packer.frame.len, file);
	vec_free(&packer.frame);
}

/* Closes @fd. Leaves the cause in errno. */
static bool write_to(int fd, const struct profile *profile, bool sync)
{
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	bool written;
	int cause;

	if (!file)
		return false;
	profile_write(profile, file);
	written = !fflush(file) && !ferror(file) && !(sync && fsync(fd));
	cause = errno;
	if (fclose(file) && written)
		return false;
	errno = cause;
	return written;
}

/* A device or a pipe is written to, never replaced. */
static bool is_special(const char *path)
{
	struct stat st;

	return !stat(path, &st) && !S_ISREG(st.st_mode);
}

/* A symbolic link stays, and its target is replaced. */
static char *target_of(const char *path)
{
	return realpath(path, NULL) ?: xstrdup(path);
}

int profile_check_path(const char *path)
{
	char *target __free = target_of(path);
	struct stat st;

	if (!*path)
		return fail(EINVAL, "the name of the output file is empty");
	if (!stat(path, &st) && S_ISDIR(st.st_mode))
		return fail(EISDIR, "cannot write %s: it is a directory", path);
	if (faccessat(AT_FDCWD, is_special(path) ? path : dirname(target), W_OK, AT_EACCESS))
		return fail_errno("cannot write %s", path);
	return 0;
}

int profile_save(const struct profile *profile, const char *path)
{
	char *target __free = target_of(path);
	char *temporary __free = xasprintf("%s.XXXXXX", target);
	int fd, err;

	if (is_special(path)) {
		fd = open(path, O_WRONLY | O_CLOEXEC);
		return write_to(fd, profile, false) ? 0 : fail_errno("cannot write %s", path);
	}

	fd = mkostemp(temporary, O_CLOEXEC);
	if (write_to(fd, profile, true) && !rename(temporary, target))
		return 0;
	err = fail_errno("cannot write %s", path);
	if (fd >= 0)
		unlink(temporary);
	return err;
}

static int read_exactly(FILE *file, const char *name, void *data, size_t size)
{
	if (fread(data, 1, size, file) == size)
		return 0;
	if (ferror(file))
		return fail_errno("cannot read %s", name);
	return fail(EBADMSG, "%s is truncated: copy it again", name);
}

/* The sections are unpacked as they are read: whole, they would double a report's memory. */
struct unpacker {
	ZSTD_DCtx *context;
	ZSTD_inBuffer in;
	size_t pending; /* 0 once the frame has ended and its checksum is right */
};

static ssize_t unpack(void *cookie, char *data, size_t size)
{
	struct unpacker *unpacker = cookie;
	ZSTD_outBuffer out = { data, size };

	if (unpacker->pending && !ZSTD_isError(unpacker->pending))
		unpacker->pending = ZSTD_decompressStream(unpacker->context, &out, &unpacker->in);
	return ZSTD_isError(unpacker->pending) ? -1 : (ssize_t)out.pos;
}

static int decode_frame(const void *frame, size_t frame_size, const char *name,
			struct profile *profile)
{
	const u64 size = ZSTD_getFrameContentSize(frame, frame_size);
	struct unpacker unpacker = { .in = { frame, frame_size }, .pending = 1 };
	FILE *sections;
	bool whole;

	if (size > MAX_SIZE)
		return fail(EBADMSG, "%s is damaged, or unpacks to more than 1 GiB", name);
	unpacker.context = ZSTD_createDCtx();
	sections = fopencookie(&unpacker, "r", (cookie_io_functions_t){ .read = unpack });
	if (!unpacker.context || !sections)
		out_of_memory();
	whole = profile_decode(sections, size, profile) && fgetc(sections) == EOF &&
		!unpacker.pending && unpacker.in.pos == frame_size;
	fclose(sections);
	ZSTD_freeDCtx(unpacker.context);
	return whole ? 0 : fail(EBADMSG, "%s is damaged: copy it again, as a binary file", name);
}

int profile_read(FILE *file, const char *name, struct profile *profile)
{
	void *frame __free = NULL;
	struct header header;
	int err;

	err = read_exactly(file, name, &header, sizeof(header));
	if (err)
		return err;
	if (header.version > FORMAT_VERSION)
		return fail(ENOTSUP,
			    "%s has format %u, and this kc2c reads up to %d: use a newer one", name,
			    header.version, FORMAT_VERSION);
	if (!header.version || header.frame_size > MAX_SIZE)
		return fail(EBADMSG, "%s is damaged: its header makes no sense", name);

	frame = xreallocarray(NULL, header.frame_size, 1);
	err = read_exactly(file, name, frame, header.frame_size);
	return err ?: decode_frame(frame, header.frame_size, name, profile);
}
