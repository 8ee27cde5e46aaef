// Taskcount measures how well task files are read. For each Markdown file below the directories whose
// name ends in tasks.md, it compares the number of tasks in its plan with a count that uses no code of intake.
// It prints each file where they differ, with what git pdca tells the user about it.
//
//	go run ./tools/taskcount DIR...
package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/intake"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: taskcount DIR...")
	}
	var all, right int
	for _, dir := range os.Args[1:] {
		files, err := taskFiles(dir)
		if err != nil {
			log.Fatal(err)
		}
		agreed := 0
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				log.Fatal(err)
			}
			if compare(file, data) {
				agreed++
			}
		}
		fmt.Printf("%s: %d of %d\n", dir, agreed, len(files))
		all, right = all+len(files), right+agreed
	}
	fmt.Printf("%d of %d files have the right number of tasks\n", right, all)
}

func taskFiles(dir string) (files []string, err error) {
	err = filepath.WalkDir(dir, func(file string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && strings.HasSuffix(file, "tasks.md") {
			files = append(files, file)
		}
		return err
	})
	return files, err
}

// compare reports whether a file's plan has as many tasks as count finds, and prints it if not.
func compare(file string, data []byte) bool {
	planned, err := intake.PlanTasks("tasks.md", data)
	want := count(string(data))
	if len(planned) == want {
		return true
	}
	fmt.Printf("  %s: %d planned, %d counted\n", file, len(planned), want)
	if err != nil {
		fmt.Printf("    refused: %v\n", err)
		return false
	}
	for _, note := range intake.TaskNotes(file, data) {
		fmt.Printf("    line %d: %s\n", note.Line, note.Text)
	}
	return false
}
