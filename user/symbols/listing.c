// SPDX-License-Identifier: GPL-2.0
#include "symbols/listing.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LISTING_MIB 256
#define CHUNK 65536
#define HEAD_CHUNK 4096
#define END_OF_HEAD " _stext\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Debian's stub parses as one symbol, and the smallest kernel has thousands. */
#define MIN_KERNEL_SYMBOLS 2

/* Thins out kallsyms as it is read. Members count bytes of the text. */
struct sieve {
	size_t done;
	size_t kept; /* up to @done lie aliases, which the next line may yet call for */
	bool in_percpu;
};

/* Lines of kallsyms are "ADDRESS TYPE NAME", with 16 digits, and then perhaps "\t[MODULE]". */
#define TYPE_AT 17
#define NAME_AT 19

static bool line_names(const char *line, size_t len, const char *name)
{
	return len == NAME_AT + strlen(name) + 1 && !memcmp(line + NAME_AT, name, strlen(name));
}

static void sift_line(struct sieve *sieve, char *text, const char *line, size_t len)
{
	if (len <= NAME_AT || line[TYPE_AT] == 't' || line[TYPE_AT] == 'T')
		return;
	if (sieve->done > sieve->kept && memcmp(text + sieve->kept, line, TYPE_AT) != 0)
		sieve->done = sieve->kept;

	line = memmove(text + sieve->done, line, len);
	sieve->done += len;
	sieve->in_percpu |= line_names(line, len, "__per_cpu_start");
	if (sieve->in_percpu || line[len - 2] == ']')
		sieve->kept = sieve->done;
	sieve->in_percpu &= !line_names(line, len, "__per_cpu_end");
}

/* Returns the new length of @text. */
static size_t sift(struct sieve *sieve, char *text)
{
	const char *line = text + sieve->done;

	for (const char *end; (end = strchr(line, '\n')); line = end + 1)
		sift_line(sieve, text, line, end + 1 - line);
	memmove(text + sieve->done, line, strlen(line) + 1);
	return sieve->done + strlen(text + sieve->done);
}

/* A head ends with the last whole line of the chunk after the one with END_OF_HEAD. */
static int read_text(int fd, const char *path, enum listing_part part, char **result)
{
	const size_t chunk = part == LISTING_HEAD ? HEAD_CHUNK : CHUNK;
	char *text __free = NULL;
	size_t len = 0, size = 0;
	struct sieve sieve = {};
	bool last = false;
	ssize_t got;

	for (;;) {
		if (len + chunk >= size) {
			size = 2 * (len + chunk);
			text = xreallocarray(text, size, 1);
		}
		got = read(fd, text + len, chunk);
		if (got < 0)
			return fail_errno("cannot read %s", path);
		if (memchr(text + len, '\0', got))
			return fail(EINVAL, "%s is not a plain text file", path);
		len += got;
		text[len] = '\0';
		if (len > MAX_LISTING_MIB << 20)
			return fail(EFBIG, "%s is larger than %d MiB", path, MAX_LISTING_MIB);
		if (!got || last)
			break;
		if (part == LISTING_HEAD)
			last = strstr(text + len - min(len, got + strlen(END_OF_HEAD)),
				      END_OF_HEAD);
		else if (part == LISTING_RARE_VARIABLES)
			len = sift(&sieve, text);
	}
	if (got)
		strrchr(text, '\n')[1] = '\0';
	*result = text;
	text = NULL;
	return 0;
}

/* Cuts the next line off @text. Lines end with LF, CRLF or CR. */
static char *take_line(char **text)
{
	char *line = *text, *end = line + strcspn(line, "\r\n");

	*text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : !!*end);
	*end = '\0';
	return line;
}

static char *skip_blanks(char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

static char *take_word(char **line)
{
	char *word = skip_blanks(*line), *end = word + strcspn(word, " \t");

	*line = end + !!*end;
	*end = '\0';
	return word;
}

static bool take_hex(char **line, u64 *value)
{
	const char *word = take_word(line);
	char *end;

	errno = 0;
	*value = strtoull(word, &end, 16);
	return isxdigit((unsigned char)*word) && !*end && !errno;
}

/* "ADDRESS TYPE NAME", and in kallsyms perhaps "[MODULE]". */
static bool parse_kernel_line(char *line, struct symbol *symbol)
{
	const char *type;
	char *module;

	if (!take_hex(&line, &symbol->start))
		return false;
	type = take_word(&line);
	symbol->type = type[0];
	symbol->name = take_word(&line);
	module = take_word(&line);
	if (module[0] == '[') {
		module[strcspn(module, "]")] = '\0';
		symbol->module = module + 1;
	}
	return *symbol->name && !type[1];
}

/* Blank lines, comments, and what nm prints for an undefined symbol. */
static bool says_nothing(const char *line)
{
	return !*line || *line == '#' || (strchr("Uwv", *line) && line[1] == ' ');
}

/*
 * Where per-CPU variables are numbered from zero, other small values stand among
 * them. System.map calls those absolute; kallsyms has none, and uses that type
 * for the variables themselves.
 */
static void drop_constants(struct symtab *symtab)
{
	const struct symbol *last = symtab_find_name(symtab, "__per_cpu_end");
	const bool zero_based = last && !kc2c_is_kernel(last->start);
	const bool keep_absolute = last && last->type == 'A';
	const u64 end = zero_based ? last->start : 0;
	u32 kept = 0;

	vec_for_each(symbol, &symtab->symbols)
		if (kc2c_is_kernel(symbol->start) ||
		    (end && symbol->start <= end && (keep_absolute || !strchr("Aa", symbol->type))))
			symtab->symbols.items[kept++] = *symbol;
	symtab->symbols.len = kept;
}

/* The kernel gives them the type 'a'. */
static void split_module_percpu(struct symtab *symtab)
{
	u32 kept = 0;

	symtab->module_percpu = xcalloc(1, sizeof(*symtab));
	vec_for_each(symbol, &symtab->symbols) {
		if (symbol->module && strchr("Aa", symbol->type))
			*vec_push(&symtab->module_percpu->symbols) = *symbol;
		else
			symtab->symbols.items[kept++] = *symbol;
	}
	symtab->symbols.len = kept;
	symtab_finish(symtab->module_percpu);
}

static int parse_kernel(char *text, const char *path, struct symtab *symtab)
{
	const bool unended = *text && !strchr("\r\n", text[strlen(text) - 1]);
	bool hidden = true;

	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	for (u32 number = 1; *text; number++) {
		char *line = skip_blanks(take_line(&text));
		struct symbol *symbol;
		bool parsed;

		if (says_nothing(line))
			continue;
		symbol = vec_push(&symtab->symbols);
		parsed = parse_kernel_line(line, symbol);
		/* Half a name parses too. But an editor may drop the last newline of a whole map. */
		if (unended && !*text && number > 1 &&
		    !(parsed && symtab_find_name(symtab, "_end")))
			return fail(EINVAL, "%s is truncated, in line %u: copy it again", path,
				    number);
		/* To skip a bad line would give its symbol's bytes to the one before. */
		if (!parsed)
			return fail(EINVAL,
				    "%s is not a System.map: line %u is not 'ADDRESS TYPE NAME'",
				    path, number);
		hidden &= !symbol->start;
	}

	if (symtab->symbols.len < MIN_KERNEL_SYMBOLS)
		return fail(
			ENODATA,
			"%s is a stub, with no symbols; the real map is in the kernel's debug package",
			path);
	if (hidden)
		return fail(ENODATA, "%s has only zeroes for addresses (see kernel.kptr_restrict)",
			    path);
	split_module_percpu(symtab);
	drop_constants(symtab);
	if (!symtab->symbols.len)
		return fail(EINVAL, "%s has no addresses of a 64-bit kernel", path);
	symtab_finish(symtab);
	return 0;
}

int listing_parse_kernel(char *text, const char *path, struct symtab *symtab)
{
	const int err = parse_kernel(text, path, symtab);

	symtab->text = text;
	if (err)
		symtab_free(symtab);
	return err;
}

int listing_read_kernel(const char *path, enum listing_part part, struct symtab *symtab)
{
	const int fd __close = open(path, O_RDONLY | O_CLOEXEC);
	char *text;
	int err;

	if (fd < 0)
		return fail_errno("cannot open %s", path);
	err = read_text(fd, path, part, &text);
	return err ? err : listing_parse_kernel(text, path, symtab);
}

/* Anyone may write in /tmp, so this follows no link and waits on no pipe. */
int listing_read_jit(const char *path, struct symtab *symtab)
{
	const int fd __close = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	struct stat st;
	int err;

	if (fd < 0 || fstat(fd, &st))
		return fail_errno("cannot open %s", path);
	if (!S_ISREG(st.st_mode))
		return fail(EINVAL, "%s is not a regular file", path);
	err = read_text(fd, path, LISTING_WHOLE, &symtab->text);
	if (err)
		return err;

	/* "START SIZE NAME". The sizes make it safe to skip a half-written line. */
	for (char *text = symtab->text; *text;) {
		char *line = take_line(&text);
		struct symbol symbol = {};

		if (!take_hex(&line, &symbol.start) || !take_hex(&line, &symbol.size))
			continue;
		symbol.name = skip_blanks(line);
		if (symbol.size && *symbol.name)
			*vec_push(&symtab->symbols) = symbol;
	}
	symtab->overlap = SYMTAB_LATEST;
	symtab_finish(symtab);
	return 0;
}
