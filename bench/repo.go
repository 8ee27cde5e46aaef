package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// repo is a repository to measure in.
type repo struct {
	*bench
	top string
}

// repo returns the named repository. The first call makes it: a clone of
// nothing with config as its pdca.toml and the bench's key, which fill then fills.
func (b *bench) repo(name, config string, fill func(*repo)) *repo {
	if r := b.repos[name]; r != nil {
		return r
	}
	r := &repo{bench: b, top: filepath.Join(b.dir, name)}
	b.repos[name] = r
	made := filepath.Join(r.top, ".git", "bench-made")
	if _, err := os.Stat(made); err == nil {
		return r
	}
	check(os.RemoveAll(r.top))
	r.write(record.FileConfig, config)
	r.run("git", "init", "-q", "-b", "main")
	r.run("git", "config", "gc.auto", "0")
	r.pdca(0, "init", "--yes", "--key", b.key())
	fill(r)
	check(os.WriteFile(made, nil, 0o666))
	return r
}

// key returns the file of the key that signs every decision.
func (b *bench) key() string {
	file := filepath.Join(b.dir, "key")
	if _, err := os.Stat(file); err != nil {
		must(sign.Generate(file, "", ""))
	}
	return file
}

// asClone makes origin's refs say what a clone's would, with main as it is now.
func (r *repo) asClone() {
	r.run("git", "update-ref", "refs/remotes/origin/main", "main")
	r.run("git", "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
}

func (r *repo) command(argv []string) proc.Cmd {
	if !filepath.IsAbs(argv[0]) {
		argv = append([]string{filepath.Join(r.bin, argv[0])}, argv[1:]...)
	}
	return proc.Cmd{Argv: argv, Dir: r.top, Env: r.env}
}

// run runs a program that must succeed, and returns its output.
func (r *repo) run(argv ...string) string {
	out, err := proc.Output(context.Background(), r.command(argv))
	if err != nil {
		panic(fmt.Sprintf("%v: %v\n%s", argv, err, out))
	}
	return strings.TrimSpace(string(out))
}

// pdca runs git pdca, which must exit with code.
func (r *repo) pdca(code int, args ...string) {
	out, err := proc.Output(context.Background(), r.command(append([]string{"git-pdca"}, args...)))
	if err == nil && code != 0 || err != nil && proc.ExitCode(err) != code {
		panic(fmt.Sprintf("git pdca %v did not exit %d: %v\n%s", args, code, err, out))
	}
}

func (r *repo) write(file, text string) {
	path := filepath.Join(r.top, file)
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(text), 0o666))
}

func (r *repo) commit(file, text string) {
	r.write(file, text)
	r.run("git", "add", "--", file)
	r.run("git", "commit", "-q", "-m", "Edit "+file)
}

// start begins a loop with a complete brief.
func (r *repo) start(id string) {
	r.pdca(0, "start", id, "--defect", "It is broken", "--success", "It works", "--scope", "This only")
}

// accept takes a new loop as far as COMPLETE, and stays on its branch.
func (r *repo) accept(id string) {
	r.start(id)
	r.commit("src/"+id+".txt", "fixed\n")
	r.pdca(8, "next")
	r.pdca(0, "signoff", "--accept")
}

// load makes many commits with one git fast-import. Each call of commit adds
// files to a branch, whose first commit follows from, or nothing if from is "".
func (r *repo) load(fill func(commit func(branch, from string, files record.Files))) {
	var stream bytes.Buffer
	begun := map[string]bool{}
	fill(func(branch, from string, files record.Files) {
		fmt.Fprintf(&stream, "commit refs/heads/%s\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 4\nAdd\n",
			branch)
		if !begun[branch] && from != "" {
			fmt.Fprintf(&stream, "from %s\n", from)
		}
		begun[branch] = true
		for _, name := range slices.Sorted(maps.Keys(files)) {
			fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(files[name]), files[name])
		}
	})
	cmd := r.command([]string{"git", "fast-import", "--quiet"})
	cmd.Stdin = &stream
	must(proc.Output(context.Background(), cmd))
	r.run("git", "reset", "-q", "--hard")
}
