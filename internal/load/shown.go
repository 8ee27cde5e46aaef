package load

import "github.com/git-pdca/gh-pdca/internal/record"

// Shown names the view's content and the evidence on it. It is the Content of a sheet, and what
// `signoff --content` takes. Seal is not: that leaves out the reviews and the findings.
func (v *View) Shown() record.Seal { return v.Verdict.Shown(v.Snapshot) }
