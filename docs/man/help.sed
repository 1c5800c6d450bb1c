# SPDX-License-Identifier: GPL-2.0
#
# Puts argp's help in the form that help2man reads.

# Groups of options become subsections.
s/^ ([A-Z].*:)$/\1/
/^Mandatory or optional arguments/,/^$/d
# Examples keep a line each.
s/^Example:/Examples:/
/^Examples:/,$ s/^  /\n$ /
