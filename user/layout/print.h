/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_LAYOUT_PRINT_H
#define KC2C_LAYOUT_PRINT_H

#include "layout/proposal.h"

void layout_print_text(FILE *out, const struct layout *layout, const struct proposal *proposal);
void layout_print_json(FILE *out, const struct layout *layout, const struct proposal *proposal);

#endif
