/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_SYMBOLS_SYMBOLS_H
#define KC2C_SYMBOLS_SYMBOLS_H

#include "record/naming.h"

/*
 * Names the codes, stacks and globals of @profile, and gives each user address
 * an object. @input must have maps. The meta members kernel_release and arch must be set; kernel_text
 * and kernel_build_id are filled in for a live profile.
 *
 * A kernel global ends up as one object with its name, start, size, binary and
 * symbol_addr; so do the other globals of its line, though no site has them.
 * The symbol_addr of a user global is its address in the ELF file.
 *
 * Without a snapshot, only the kernel's names are taken again. Fails only for a
 * file that the user named and that is unreadable or of another kernel. For a
 * live profile even that is only a note, so that no recording is lost.
 */
int symbols_resolve(struct profile *profile, const struct naming_input *input);

/* Fails now if the files that @options name plainly are not of the running kernel. */
int symbols_check_options(const struct naming_options *options);

#endif
