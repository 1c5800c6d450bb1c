/* SPDX-License-Identifier: GPL-2.0 */
/* What the unwind tables of an x86-64 file say about frame pointers. */
#ifndef KC2C_SYMBOLS_FRAMES_H
#define KC2C_SYMBOLS_FRAMES_H

#include "symbols/image.h"

enum frame_kind {
	FRAME_UNKNOWN, /* no tables, another architecture, or the outermost frame */
	FRAME_LINKED, /* the frame pointer leads to the caller */
	FRAME_NONE, /* there is no frame yet, or no need of one */
	FRAME_UNLINKED, /* there is a frame, and the frame pointer is not its own */
};

enum frame_kind frame_at(struct image *image, u64 addr);

/* Whether most of the code was compiled with -fomit-frame-pointer. */
bool image_omits_frame_pointers(struct image *image);

#endif
