package main

import (
	"regexp"
	"strings"
)

// count says how many tasks a file has, by a rule that looks at one line at a time and skips fenced code:
//
//  1. A box is a bullet at the margin or in a heading, and then brackets that hold at most one character, other than P.
//  2. If boxes open with a number, as in "2.", "2.1" or "T002", the tasks are those boxes.
//     A box such as 2.1 is no task if there is a box 2. But where a box is marked "(P)", as cc-sdd does, those
//     with its first number are tasks, at any indent, and the box that has only that number is none.
//  3. Otherwise they are the headings that open with "Task 2" or "T2", and if there is none, all boxes.
func count(text string) int {
	box := regexp.MustCompile(`^( *)(?:#+ +)?(?:[-*+]|\d+[.)]) +\[[^\]P]?\]\\?\*? +(.*)`)
	number := regexp.MustCompile(
		`^[*~]*(?:(?:Task |T-?)(\d+(?:\.\d+)*[a-zA-Z]?)\b|(\d+(?:\.\d+)+[a-zA-Z]?)\b|(\d+[a-zA-Z]?)[.)])`,
	)
	heading := regexp.MustCompile(`^#{2,} +\**(?:Task |T-?)\d`)

	var boxes, headings int
	var atMargin, indented []string
	isParallel, inFence := map[string]bool{}, false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			inFence = !inFence
		}
		if inFence {
			continue
		}
		if heading.MatchString(line) {
			headings++
		}
		found := box.FindStringSubmatch(line)
		if found == nil {
			continue
		}
		if found[1] == "" {
			boxes++
		}
		parts := number.FindStringSubmatch(found[2])
		if parts == nil {
			continue
		}
		id := strings.Join(parts[1:], "")
		if found[1] == "" {
			atMargin = append(atMargin, id)
		} else {
			indented = append(indented, id)
		}
		if group, _, isStep := strings.Cut(id, "."); isStep && strings.Contains(found[2], "(P)") {
			isParallel[group] = true
		}
	}
	switch {
	case len(atMargin) > 0:
		return countNumbered(atMargin, indented, isParallel)
	case headings > 0:
		return headings
	}
	return boxes
}

func countNumbered(atMargin, indented []string, isParallel map[string]bool) (tasks int) {
	has := map[string]bool{}
	for _, id := range atMargin {
		has[id] = true
	}
	for _, id := range atMargin {
		group := id[:max(strings.LastIndex(id, "."), 0)]
		if !isParallel[id] && (!has[group] || isParallel[group]) {
			tasks++
		}
	}
	for _, id := range indented {
		if group := id[:max(strings.LastIndex(id, "."), 0)]; isParallel[group] {
			tasks++
		}
	}
	return tasks
}
