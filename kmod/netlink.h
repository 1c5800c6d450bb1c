/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KC2C_NETLINK_H
#define KC2C_NETLINK_H

int kc2c_netlink_init(void);
void kc2c_netlink_exit(void);

#endif
