package record

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Element is one of the eleven things that Check looks at.
type Element string

// Validation is the element that accepting itself answers.
const Validation Element = "V"

// Elements lists the elements in the order that people read them.
var Elements = []Element{"C1", "C2", "C3", "C4", "C5", "T1", "T2", "T3", "T4", "T5", Validation}

var elementNames = []string{
	"Spec", "Reproduction", "Change", "Verification", "Causal adequacy",
	"Structure", "Shape", "Runtime", "Contribution", "Judgment", "Fitness to purpose",
}

// Label is the element with its name, such as "C4 Verification".
func (e Element) Label() string {
	if i := slices.Index(Elements, e); i >= 0 {
		return string(e) + " " + elementNames[i]
	}
	return string(e)
}

// Verdict is a reviewer's word on one element.
type Verdict string

// The verdicts.
const (
	VerdictPass       Verdict = "PASS"
	VerdictFail       Verdict = "FAIL"
	VerdictNeedsHuman Verdict = "NEEDS-HUMAN"
	VerdictNA         Verdict = "N/A"
)

// VerdictRow is a verdict with its reason.
type VerdictRow struct {
	Element Element `json:"element"`
	Verdict Verdict `json:"verdict"`
	Basis   string  `json:"basis"`
}

// Remark is a finding as a reviewer states it, before it has an id.
type Remark struct {
	Kind     FindingKind `json:"kind"`
	Text     string      `json:"text"`
	Evidence string      `json:"evidence"`
}

// Review is one role's judgment of a change. The plan reviewer's is bound to
// the brief alone.
type Review struct {
	Header
	Binding
	Role Role `json:"role"`
	Author
	Verdicts []VerdictRow `json:"verdicts,omitempty"`
	Findings []Remark     `json:"findings,omitempty"`
	// Files lists the change, for a replay, if the attempt does not.
	Files Change `json:"files,omitempty"`
	// Since is the earlier change whose review this follows up. It is empty if the whole diff was shown.
	Since Digest `json:"since,omitempty"`
}

// Validate implements Record. The reviewer gives every element exactly once;
// other roles may give findings only.
func (r *Review) Validate() error {
	errs := []error{r.Binding.validate(), r.Author.validate()}
	if r.Role == Reviewer || len(r.Verdicts) > 0 {
		errs = append(errs, validateVerdicts(r.Verdicts))
	}
	for _, f := range r.Findings {
		errs = append(errs, oneOf("a finding's kind", f.Kind, Impl, Human))
		if strings.TrimSpace(f.Text) == "" {
			errs = append(errs, errors.New("a finding has no text"))
		}
	}
	return errors.Join(errs...)
}

func validateVerdicts(rows []VerdictRow) error {
	missing := slices.Clone(Elements)
	for _, row := range rows {
		i := slices.Index(missing, row.Element)
		if i < 0 {
			return fmt.Errorf("element %q is unknown or repeated", row.Element)
		}
		missing = slices.Delete(missing, i, i+1)
		if err := oneOf("verdict", row.Verdict, VerdictPass, VerdictFail, VerdictNeedsHuman, VerdictNA); err != nil {
			return err
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("it has no verdict for %v", missing)
	}
	return nil
}

// Hash identifies what the review says, however its file is formatted.
func (r *Review) Hash() Digest {
	f := NewFields("review").Add(string(r.Role), string(r.Change), string(r.Brief), string(r.Runner), r.Model, r.By)
	f = f.Add(strconv.Itoa(len(r.Verdicts)))
	for _, v := range r.Verdicts {
		f = f.Add(string(v.Element), string(v.Verdict), v.Basis)
	}
	for _, remark := range r.Findings {
		f = f.Add(string(remark.Kind), remark.Text, remark.Evidence)
	}
	return f.Digest()
}
