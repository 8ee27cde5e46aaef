package diff

import "github.com/git-pdca/gh-pdca/internal/record"

const (
	modeExecutable record.Mode = "100755"
	modeSymlink    record.Mode = "120000"
)

// Kind says what sort of file it is, or how that changed, such as "symbolic link" or "now executable".
// No line of the diff shows this. It is empty for a plain file, and for one that stays executable.
func (f File) Kind() string {
	names := map[record.Mode]string{
		record.ModeFile: "plain file", modeExecutable: "executable",
		modeSymlink: "symbolic link", record.ModeSubmodule: "submodule",
	}
	before, after := names[f.OldMode], names[f.NewMode]
	switch {
	case f.OldMode == record.ModeFile && f.NewMode == modeExecutable:
		return "now executable"
	case f.OldMode == modeExecutable && f.NewMode == record.ModeFile:
		return "no longer executable"
	case before != "" && after != "" && before != after:
		return before + " turned into " + after
	case f.NewMode == modeSymlink, f.NewMode == record.ModeSubmodule, f.Old == "" && f.NewMode == modeExecutable:
		return after
	case f.OldMode == modeSymlink, f.OldMode == record.ModeSubmodule:
		return before
	}
	return ""
}
