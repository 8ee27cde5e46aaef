package decide

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Person is whoever signs. Their key is unlocked when it is first needed, and once.
type Person struct {
	Keyring sign.Keyring
	key     *sign.Unlocked
}

// Name returns the person's name among a project's signers, or "" if they are not one. It asks for no passphrase.
func (p *Person) Name(project *load.Project) string {
	if p.key != nil {
		return p.key.Name
	}
	return p.Keyring.Name(project.Signers)
}

// Unlock gets the key ready to sign, unless it is already.
func (p *Person) Unlock(project *load.Project) error {
	if p.key != nil {
		return nil
	}
	if len(project.Signers) == 0 {
		return noSigner(project)
	}
	key, err := p.Keyring.Unlock(project.Signers)
	if err != nil {
		return err
	}
	p.key = &key
	return nil
}

// RequireKey says why the person could not sign, so that no time is spent before they hear it.
// It asks for no passphrase.
func (p *Person) RequireKey(project *load.Project) error {
	if len(project.Signers) == 0 {
		return noSigner(project)
	}
	return p.Keyring.Check(project.Signers)
}

func noSigner(project *load.Project) error {
	return fault.Heldf("%s lists no signer; enrol your key with: %s", project.Default.Label(), project.HowToEnrol())
}

// Close forgets the key.
func (p *Person) Close() error {
	if p.key == nil {
		return nil
	}
	return p.key.Close()
}

var errRepeated = fault.Heldf("you have signed that already")

// Sign makes a draft follow the loop's decisions, and signs it.
func Sign(v *load.View, person *Person, d *record.Decision) error {
	d.Reason = tidy(d.Reason)
	if err := CheckReason(d.Reason); err != nil {
		return err
	}
	if err := person.Unlock(v.Loop.Project); err != nil {
		return err
	}
	d.After = record.OrderOf(v.Snapshot.Bundle.Decisions).Latest()
	d.By, d.At = person.key.Name, record.Now()
	if verdict.Repeats(v.Snapshot, d) {
		return errRepeated
	}
	return sign.Sign(person.key.Private, d)
}

// CheckReason refuses a text that cannot go on the record as a reason. An empty one passes.
func CheckReason(reason string) error {
	if record.IsPlaceholder(reason) {
		return fault.Usagef("%s only marks the place for your own words; write those instead", tidy(reason))
	}
	if len(tidy(reason)) > record.MaxReason {
		return fault.Usagef("the reason is longer than %d KiB", record.MaxReason>>10)
	}
	return nil
}

// tidy returns what a person typed as a record holds it. JSON would change invalid UTF-8 after it was signed.
func tidy(text string) string { return strings.ToValidUTF8(strings.TrimSpace(text), "\uFFFD") }
