PREFIX ?= $(HOME)/.local

# Files of these names are built by Go, which knows when they are current.
.PHONY: git-pdca gh-pdca install uninstall test reference

git-pdca gh-pdca:
	CGO_ENABLED=0 go build -trimpath -o $@ ./cmd/git-pdca

# Git shows the man page for `git pdca --help`.
install: git-pdca
	install -d "$(DESTDIR)$(PREFIX)/bin" "$(DESTDIR)$(PREFIX)/share/man/man1"
	install -m 755 git-pdca "$(DESTDIR)$(PREFIX)/bin/"
	install -m 644 docs/git-pdca.1 "$(DESTDIR)$(PREFIX)/share/man/man1/"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/git-pdca" "$(DESTDIR)$(PREFIX)/share/man/man1/git-pdca.1"

test:
	go test ./...

reference:
	go run ./tools/reference
