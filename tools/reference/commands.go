package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/git-pdca/gh-pdca/internal/cli"
)

// runnable lists the commands below cmd that do something, with those that the help leaves out.
func runnable(cmd *cobra.Command) (all []*cobra.Command) {
	for _, child := range cmd.Commands() {
		if _, onlyGroups := child.Annotations[cli.AnnotationOnlyGroups]; !onlyGroups {
			all = append(all, child)
		}
		all = append(all, runnable(child)...)
	}
	return all
}

// inGroup lists the runnable commands of one of the root's groups.
func inGroup(root *cobra.Command, group *cobra.Group) (all []*cobra.Command) {
	for _, cmd := range runnable(root) {
		top := cmd
		for top.Parent() != root {
			top = top.Parent()
		}
		if top.GroupID == group.ID {
			all = append(all, cmd)
		}
	}
	return all
}

func name(cmd *cobra.Command) string {
	return strings.TrimPrefix(cmd.CommandPath(), cmd.Root().CommandPath()+" ")
}

// help is a command's entry, as -h words it.
func help(cmd *cobra.Command) string {
	parts := []string{cmd.UseLine(), cmp.Or(cmd.Long, cmd.Short+".")}
	if flags := cmd.LocalFlags().FlagUsagesWrapped(width); flags != "" {
		parts = append(parts, "Flags:\n"+strings.TrimRight(flags, "\n"))
	}
	if cmd.Example != "" {
		parts = append(parts, "Examples:\n"+cmd.Example)
	}
	return strings.Join(parts, "\n\n")
}

// width is where the lines of flags wrap.
const width = 100

func commandsPage(root *cobra.Command) string {
	var index, entries strings.Builder
	for _, group := range root.Groups() {
		commands := inGroup(root, group)
		if len(commands) == 0 {
			continue
		}
		title := strings.TrimSuffix(group.Title, ":")
		fmt.Fprintf(&index, "\n| %s | |\n| --- | --- |\n", title)
		for _, cmd := range commands {
			fmt.Fprintf(
				&index,
				"| [`%s`](#%s) | %s |\n",
				name(cmd),
				strings.ReplaceAll(name(cmd), " ", "-"),
				cell(cmd.Short),
			)
			fmt.Fprintf(&entries, "\n## %s\n\n```text\n%s\n```\n", name(cmd), help(cmd))
		}
	}
	return fmt.Sprintf(
		"# Commands\n\n<!-- %s -->\n\n%s\n\nEvery command takes these flags, and `gh pdca` is the same program.\n\n```text\n%s```\n%s%s",
		notice,
		root.Long,
		root.PersistentFlags().FlagUsages(),
		&index,
		&entries,
	)
}

// manPage is what git shows for `git pdca --help`, which never reaches the binary.
func manPage(root *cobra.Command) string {
	var b strings.Builder
	fmt.Fprintf(&b, ".\\\" %s\n.TH GIT-PDCA 1 \"\" \"git pdca\" \"Git Manual\"\n.SH NAME\ngit-pdca \\- %s\n", notice,
		root.Short)
	fmt.Fprintf(&b, ".SH SYNOPSIS\n.B git pdca\n.I command\n[flags]\n.SH DESCRIPTION\n%s.SH OPTIONS\n%s",
		verbatim(root.Long), verbatim(root.PersistentFlags().FlagUsages()))
	for _, group := range root.Groups() {
		for i, cmd := range inGroup(root, group) {
			if i == 0 {
				fmt.Fprintf(&b, ".SH %s\n", strings.ToUpper(strings.TrimSuffix(group.Title, ":")))
			}
			fmt.Fprintf(&b, ".SS %s\n%s", name(cmd), verbatim(help(cmd)))
		}
	}
	return b.String() + ".SH SEE ALSO\n.BR git (1),\n.BR githooks (5)\n"
}

// verbatim sets text in roff as it is. The \& keeps a line from being a request.
func verbatim(text string) string {
	var b strings.Builder
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`)
	for line := range strings.Lines(strings.TrimRight(text, "\n") + "\n") {
		b.WriteString(`\&` + escape.Replace(line))
	}
	return ".nf\n" + b.String() + ".fi\n"
}

// cell makes text safe in a Markdown table.
func cell(text string) string {
	return strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`, "\n", " ").Replace(text)
}
