package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/git-pdca/gh-pdca/internal/cli"
	"github.com/git-pdca/gh-pdca/internal/config"
)

// eachPage visits the project's own Markdown.
func eachPage(t *testing.T, visit func(file, text string)) {
	t.Helper()
	err := filepath.WalkDir("../..", func(file string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() &&
			(d.Name() == "internal" || d.Name() == "testdata" || d.Name() == "pr-loops" || d.Name() == ".git") {
			return fs.SkipDir
		}
		if err != nil || filepath.Ext(file) != ".md" {
			return err
		}
		text, err := os.ReadFile(file)
		visit(file, string(text))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestDocsLinkToFilesAndHeadingsThatExist(t *testing.T) {
	anchors := map[string][]string{}
	eachPage(t, func(file, text string) { anchors[file] = anchorsOf(text) })

	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	eachPage(t, func(file, text string) {
		for _, m := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := file, m[2]
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(file), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", file, err)
			} else if anchor != "" && !slices.Contains(anchors[target], anchor) {
				t.Errorf("%s: %s has no heading #%s", file, target, anchor)
			}
		}
	})
}

// anchorsOf lists the anchors that GitHub gives to a page's headings.
func anchorsOf(page string) []string {
	codeBlock := regexp.MustCompile("(?ms)^````.*?^````$|^```.*?^```$")
	heading := regexp.MustCompile(`(?m)^#+ (.+)$`)
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)

	var anchors []string
	for _, m := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(m[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestDocsNameOnlyRealCommandsAndFlags(t *testing.T) {
	// A command starts a code span or a line of an example.
	command := regexp.MustCompile("(?m)(?:`|^(?:\\$ )?)git pdca ([a-z][^`#|\"'\n]*)")
	eachPage(t, func(file, text string) {
		for _, m := range command.FindAllStringSubmatch(text, -1) {
			root, words := cli.Root(), strings.Fields(m[1])
			root.InitDefaultHelpCmd()
			cmd, _, err := root.Find(words)
			if err != nil {
				t.Errorf("%s: %s: %v", file, m[0], err)
				continue
			}
			known := map[string]bool{"help": true}
			note := func(f *pflag.Flag) { known[f.Name] = true }
			cmd.Flags().VisitAll(note)
			cmd.InheritedFlags().VisitAll(note)
			for _, word := range words {
				if word == "--" {
					break // The rest is for another program.
				}
				if name, ok := strings.CutPrefix(word, "--"); ok && !known[strings.Split(name, "=")[0]] {
					t.Errorf("%s: %s has no flag %s", file, cmd.CommandPath(), word)
				}
			}
		}
	})
}

func TestDocsShowOnlyValidConfig(t *testing.T) {
	example := regexp.MustCompile("(?s)```toml\n(.*?)```")
	eachPage(t, func(file, text string) {
		for _, m := range example.FindAllStringSubmatch(text, -1) {
			// A role's manifest is TOML too, and has no tables.
			if _, err := config.Parse([]byte(m[1])); err != nil && regexp.MustCompile(`(?m)^\[`).MatchString(m[1]) {
				t.Errorf("%s: %v in\n%s", file, err, m[1])
			}
		}
	})
}

// A heading of troubleshooting.md quotes our messages in backticks, with … for what varies.
func TestTroubleshootingQuotesRealMessages(t *testing.T) {
	var source strings.Builder
	err := filepath.WalkDir("../../internal", func(file string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return nil
		}
		text, err := os.ReadFile(file)
		source.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../docs/troubleshooting.md")
	if err != nil {
		t.Fatal(err)
	}
	headings := regexp.MustCompile(`(?m)^### .*`).FindAllString(string(page), -1)
	for _, quote := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(strings.Join(headings, "\n"), -1) {
		for words := range strings.SplitSeq(quote[1], "…") {
			if !strings.Contains(source.String(), strings.TrimSpace(words)) {
				t.Errorf("no message has the words %q", words)
			}
		}
	}
}
