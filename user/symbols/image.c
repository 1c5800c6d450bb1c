// SPDX-License-Identifier: GPL-2.0
#include "symbols/image.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/build_id.h"
#include "symbols/debug_file.h"
#include "symbols/patterns.h"
#include "symbols/section.h"
#include "symbols/symtab.h"

#define MIN_PAGE 4096ULL
#define COSTLY_DWARF (1 << 20)
#define MODULE_BASE 0x10000

struct image {
	Dwfl *dwfl;
	Dwfl_Module *module;
	Elf *elf;
	char *build_id;
	VEC(GElf_Phdr) segments; /* the loaded ones */
	bool has_symtab;
	struct symtab symtab;
};

static void read_segments(struct image *image)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			*vec_push(&image->segments) = segment;
}

/* A kernel module has no addresses. At 0, its first function would look discarded. */
static u64 base_of(int fd)
{
	Elf64_Ehdr header;

	return pread(fd, &header, sizeof(header), 0) == sizeof(header) && header.e_type == ET_REL ?
		       MODULE_BASE :
		       0;
}

struct image *image_open_fd(int fd, const char *path)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_build_id_find_elf,
		.find_debuginfo = debug_file_find,
		.section_address = dwfl_offline_section_address,
	};
	const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	struct image *image;
	Dwarf_Addr bias;

	if (copy < 0) {
		(void)fail_errno("cannot open %s", path);
		return NULL;
	}
	image = xcalloc(1, sizeof(*image));
	image->dwfl = dwfl_begin(&callbacks);
	image->module = dwfl_report_elf(image->dwfl, path, path, copy, base_of(fd), true);
	if (image->module) {
		dwfl_report_end(image->dwfl, NULL, NULL);
		image->elf = dwfl_module_getelf(image->module, &bias);
	} else {
		close(copy);
	}
	if (!image->elf) {
		(void)fail(ENOEXEC, "cannot read %s: %s", path, dwfl_errmsg(-1));
		image_close(image);
		return NULL;
	}
	image->build_id = build_id_of_elf(image->elf) ?: xstrdup("");
	read_segments(image);
	return image;
}

struct image *image_open(const char *path)
{
	int fd __close = -1;
	struct stat st;

	/* Recordings name devices and pipes too, which an open() would disturb. */
	if (!stat(path, &st) && !S_ISREG(st.st_mode)) {
		(void)fail(EINVAL, "%s is not a regular file", path);
		return NULL;
	}
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0) {
		(void)fail_errno("cannot open %s", path);
		return NULL;
	}
	return image_open_fd(fd, path);
}

void image_close(struct image *image)
{
	if (!image)
		return;
	symtab_free(&image->symtab);
	vec_free(&image->segments);
	dwfl_end(image->dwfl);
	free(image->build_id);
	free(image);
}

Elf *image_elf(const struct image *image)
{
	return image->elf;
}

const char *image_build_id(const struct image *image)
{
	return image->build_id;
}

Dwarf *image_dwarf(struct image *image)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(image->module, &bias);

	/* Only a file that was prelinked after its debug file was split off has a bias. */
	return dwarf && !bias ? dwarf : NULL;
}

bool image_dwarf_is_costly(struct image *image)
{
	Elf_Scn *section = NULL;
	Elf *elf = image->elf;
	GElf_Addr addr;
	GElf_Chdr header;
	GElf_Sym symbol;
	u64 bytes = 0;

	/* The symbols come from the debug file if there is one, and tell which it is. */
	if (dwfl_module_getsymtab(image->module) > 1)
		dwfl_module_getsym_info(image->module, 1, &symbol, &addr, NULL, &elf, NULL);
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getchdr(section, &header))
			bytes += header.ch_size;
	return bytes > COSTLY_DWARF;
}

Dwarf_CFI *image_cfi(struct image *image)
{
	Dwarf_Addr bias;

	return dwfl_module_eh_cfi(image->module, &bias);
}

/* The type that nm would give it, or 0 for a symbol that names no memory. */
static char symbol_type(const GElf_Sym *symbol, GElf_Word section, Elf *elf)
{
	const int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr header;

	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT && type != STT_NOTYPE)
		return 0;
	if (section == SHN_UNDEF || !gelf_getshdr(elf_getscn(elf, section), &header))
		return 0;
	/*
	 * A kernel's assembly leaves many sizes out. Elsewhere the next symbol may
	 * have been stripped, so the distance to it would prove nothing.
	 */
	if (!symbol->st_size && !kc2c_is_kernel(symbol->st_value))
		return 0;
	if (!(header.sh_flags & SHF_EXECINSTR))
		return 'D';
	return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? 'W' : 'T';
}

/* The dynamic linker's tables have no symbols, and often share a line with .data. */
static void add_linker_sections(struct image *image)
{
	static const char *const wanted[] = { ".got*", ".plt*", NULL };
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	const char *name;

	while ((name = section_next(image->elf, &section, &header)))
		if (header.sh_addr && header.sh_size && !kc2c_is_kernel(header.sh_addr) &&
		    matches_any(name, wanted))
			*vec_push(&image->symtab.symbols) =
				(struct symbol){ .start = header.sh_addr,
						 .size = header.sh_size,
						 .name = name };
}

const struct symtab *image_symtab(struct image *image)
{
	/* "$x" and "$d" tell arm64 code from data. Thousands of the last share one address. */
	static const char *const useless[] = { "", "$*", "__kstrtab*", NULL };
	int count;

	if (image->has_symtab)
		return &image->symtab;
	count = dwfl_module_getsymtab(image->module);
	for (int i = 1; i < count; i++) {
		struct symbol symbol = {};
		GElf_Word section;
		GElf_Addr addr;
		GElf_Sym entry;
		Elf *elf;

		symbol.name = dwfl_module_getsym_info(image->module, i, &entry, &addr, &section,
						      &elf, NULL);
		if (!symbol.name || matches_any(symbol.name, useless))
			continue;
		symbol.start = addr;
		symbol.size = entry.st_size;
		symbol.type = symbol_type(&entry, section, elf);
		if (symbol.type)
			*vec_push(&image->symtab.symbols) = symbol;
	}
	add_linker_sections(image);
	symtab_finish(&image->symtab);
	image->has_symtab = true;
	return &image->symtab;
}

bool image_find_symbol(struct image *image, const char *name, u64 *addr)
{
	const struct symbol *symbol = symtab_find_name(image_symtab(image), name);

	if (symbol)
		*addr = symbol->start;
	return symbol;
}

size_t image_read(struct image *image, u64 addr, void *buf, size_t len)
{
	size_t size = 0;
	const char *file = elf_rawfile(image->elf, &size);

	vec_for_each(segment, &image->segments) {
		const u64 skip = addr - segment->p_vaddr, offset = segment->p_offset + skip;

		if (skip >= segment->p_filesz || offset >= size)
			continue;
		len = min_t(u64, len, min(segment->p_filesz - skip, size - offset));
		memcpy(buf, file + offset, len);
		return len;
	}
	return 0;
}

bool image_holds(const struct image *image, u64 addr)
{
	vec_for_each(segment, &image->segments)
		if (addr - segment->p_vaddr < segment->p_memsz)
			return true;
	return false;
}

bool image_mapped_at(const struct image *image, u64 offset, u64 len, u64 *addr)
{
	vec_for_each(segment, &image->segments) {
		const u64 lead = segment->p_vaddr % MIN_PAGE;

		if (!(segment->p_flags & PF_X))
			continue;
		if (segment->p_filesz == segment->p_memsz) {
			if (offset >= segment->p_offset + segment->p_filesz ||
			    offset + len <= segment->p_offset)
				continue;
			*addr = segment->p_vaddr - segment->p_offset + offset;
			return true;
		}
		/* A debug file has lost its offsets, but the length tells a whole segment. */
		if (ALIGN(lead + segment->p_memsz, MIN_PAGE) == len) {
			*addr = segment->p_vaddr - lead;
			return true;
		}
	}
	return false;
}
