/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_DOCTOR_TRIAL_H
#define KC2C_DOCTOR_TRIAL_H

#include "doctor/checkup.h"

/* Plants false sharing in a child, records that child alone, and says whether it was seen. */
bool check_planted_sharing(struct checkup *checkup);

#endif
