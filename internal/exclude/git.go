package exclude

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// hidden keeps a record out of git diff, git grep and git archive, and has GitHub fold it.
	hidden = "-diff linguist-generated export-ignore"
	shown  = "!diff !linguist-generated !export-ignore"
	// verbatim has every clone store the same bytes. With text=auto, a blob that has CRLF keeps it.
	verbatim = "text=auto -filter -ident !working-tree-encoding !merge"

	// DiffDriver is the name under which a clone's git config has DiffCommand.
	DiffDriver = "pdca"
	// DiffCommand prints what git diff says of a record. Attributes alone leave four lines for each file.
	// This prints one for a new bundle, and the real difference of a file that is anything but a new record.
	// Git passes the path, and then the file, the id and the mode of each side.
	DiffCommand = `f() { case "$4:$7:$1" in ` +
		`.:100644:*/graph-state.json) printf 'git pdca: the records in %s are not shown\n' "${1%/*}";; ` +
		`.:100644:*) ;; ` +
		`::*) printf '* Unmerged path %s\n' "$1";; ` +
		`*) printf 'git pdca: changed record %s\n' "$1${8:+ => $8}"; ` +
		`git --no-pager diff --no-index --no-ext-diff --text -- "$2" "$5" || :;; esac; }; f`
)

// AttributesFile is the path of the attributes of the records.
func AttributesFile(root string) string { return root + "/.gitattributes" }

// Attributes returns the text of AttributesFile with our lines. Being the deepest, they overrule the project's.
// People add a work item's documents themselves, so those keep any filter but LFS: it may be what encrypts them.
func Attributes(text string, inLFS bool) string {
	lines := []string{"/.gitattributes " + verbatim + " eol=lf export-ignore"}
	for _, t := range tools() {
		if t.own != "" {
			lines = append(lines, "/"+t.own+" "+verbatim+" eol=lf export-ignore")
		}
	}
	// Otherwise an archive would have each bundle's empty directories.
	lines = append(lines, "*/"+record.LoopsDir+" export-ignore")
	match, except := record.Patterns()
	lines = append(lines, each("", match, " "+hidden+" "+verbatim)...)
	lines = append(lines, each("", except, " "+shown)...)
	forDocuments := " text=auto -ident"
	if inLFS {
		forDocuments += " -filter diff !merge"
	}
	for _, kind := range record.Documents {
		lines = append(lines, each("*/", kind.Names, forDocuments)...)
	}
	return withBlock(text, lines)
}

// ProjectAttributes returns the text of AttributesFile without our lines.
func ProjectAttributes(text string) string {
	before, after := aroundBlock(text)
	return before + after
}

// CloneAttributes returns the text of a clone's info/attributes with the lines that give the records DiffDriver.
// They are not committed, because a clone that lacks the driver would show the records in full.
func CloneAttributes(text, root string) string {
	escape := strings.NewReplacer(" ", "[[:space:]]", "\t", "[[:space:]]", "*", `\*`, "?", `\?`, "[", `\[`)
	dir := "/" + escape.Replace(root) + "/"
	match, except := record.Patterns()
	return withBlock(text, append(each(dir, match, " diff="+DiffDriver), each(dir, except, " !diff")...))
}
