# SPDX-License-Identifier: GPL-2.0
#
# Installs the controller, its manual and the module.

PREFIX	?= /usr/local
BINDIR	?= $(PREFIX)/bin
DATADIR	?= $(PREFIX)/share

VERSION = $(shell sed -n 's/^.define KC2C_VERSION "\(.*\)"/\1/p' $(call files,include,%.h))
DKMS_DIR = $(DESTDIR)/usr/src/kc2c-$(VERSION)

.PHONY: install install-controller install-module install-dkms uninstall sign man

install: install-controller $(if $(HAVE_HEADERS),install-module,no-module)

install-controller: $(B)/kc2c man
	install -D $(B)/kc2c $(DESTDIR)$(BINDIR)/kc2c
	install -Dm644 -t $(DESTDIR)$(DATADIR)/man/man1 $(B)/man/*.1
	install -Dm644 user/completion.bash $(DESTDIR)$(DATADIR)/bash-completion/completions/kc2c

# Kbuild's modules_install would copy the file from before "make sign".
install-module: module
	install -Dm644 $(MODULE) $(DESTDIR)/lib/modules/$(RELEASE)/updates/kc2c.ko
	$(if $(DESTDIR),,depmod $(RELEASE))

install-dkms:
	$(Q)for f in $(MODULE_SOURCES); do install -Dm644 $$f $(DKMS_DIR)/$$f || exit; done
	sed 's/#MODULE_VERSION#/$(VERSION)/' kmod/dkms.conf >$(DKMS_DIR)/dkms.conf

uninstall:
	rm -f $(DESTDIR)$(BINDIR)/kc2c $(addprefix $(DESTDIR)$(DATADIR)/man/man1/,kc2c.1 kc2c-*.1) \
		$(DESTDIR)$(DATADIR)/bash-completion/completions/kc2c
	$(if $(HAVE_HEADERS),rm -f $(DESTDIR)/lib/modules/$(RELEASE)/updates/kc2c.ko)
	$(if $(HAVE_HEADERS),$(if $(DESTDIR),,depmod $(RELEASE)))

# Starts from the unsigned file, since signatures would pile up.
sign: module
	$(if $(and $(KEY),$(CERT)),,$(error name the private key with KEY= and its certificate with CERT=))
	$(KDIR)/scripts/sign-file sha256 $(KEY) $(CERT) $(MODDIR)/kc2c.ko $(MODULE)

# The manual is made from --help, so that each option is described once.
HELP2MAN = help2man --no-info --version-string=$(VERSION) --source='kc2c $(VERSION)' \
	   --manual='kc2c manual' --help-option='--help | sed -Ef docs/man/help.sed'

man: $(B)/man/kc2c.1
$(B)/man/kc2c.1: $(B)/kc2c $(wildcard docs/man/*)
	$(call say,MAN)
	$(Q)$< --help | sed -En 's/^  ([a-z]+)  +/\1 /p' | while read -r name summary; do \
		$(HELP2MAN) --name="$$summary" --include=docs/man/command.h2m "$< $$name" | \
		sed "/^\.SH NAME/{n;s/ /-/}; s/^\.TH KC2C/&-\U$$name/" \
		>$(@D)/kc2c-$$name.1 || exit; done
	$(Q)$(HELP2MAN) --include=docs/man/kc2c.h2m --output=$@ $<
