package record

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Files maps names, relative to a loop's directory, to their bytes. As an
// edit, a nil value deletes the file.
type Files map[string][]byte

// Put encodes r as the file name.
func (f Files) Put(name string, r Record) error {
	data, err := Encode(r)
	if err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	f[name] = data
	return nil
}

// Bundle is the records in one loop's directory. An absent record is nil.
type Bundle struct {
	GraphState *GraphState
	Imported   *Imported
	Brief      *Brief
	Attempt    *Attempt
	Gates      *Gates
	// Reviews are sorted by role.
	Reviews   []*Review
	Summary   *Summary
	Deferred  *DeferredFindings
	Telemetry *Telemetry
	Publish   *Publish
	Lineage   *Lineage
	Sizing    *Sizing
	// Decisions are in the order of their files, and not yet verified.
	Decisions []*Decision
	// Iterations are oldest first.
	Iterations []*CarryForward
	// Damaged lists the record files that could not be read.
	Damaged []Damage

	// lastDecision is the highest number of a decision's file, even of a damaged one.
	lastDecision int
}

// Damage is a record file that could not be read.
type Damage struct {
	File string
	Err  error
}

func (d Damage) Error() string { return fmt.Sprintf("cannot read %s: %v", d.File, d.Err) }

// Repairable reports whether running a step again makes the record anew.
func (d Damage) Repairable() bool {
	_, newer := errors.AsType[*NewerFormatError](d.Err)
	return !newer && (d.File == FileBrief || d.File == FileSizing || IsAttemptFile(d.File))
}

// ParseBundle reads the record files among files. Of an archive it reads only
// carry-forward.json; Archive reads the rest.
func ParseBundle(files Files) *Bundle {
	b := &Bundle{}
	b.readImported(files)
	archives := map[int]bool{}
	// Decisions are read by number, since "10000-" would sort before "9999-".
	byNumber := func(x, y string) int { return cmp.Or(decisionNumber(x)-decisionNumber(y), cmp.Compare(x, y)) }
	for _, name := range slices.SortedFunc(maps.Keys(files), byNumber) {
		if n, _, ok := CutIteration(name); ok && IsRecordFile(name) {
			archives[n] = true
			continue
		}
		if err := b.add(name, files[name]); err != nil {
			b.Damaged = append(b.Damaged, Damage{File: name, Err: err})
		}
	}
	for _, n := range slices.Sorted(maps.Keys(archives)) {
		name, carried := IterationDir(n)+"/"+FileCarryForward, &CarryForward{}
		if err := Decode(files[name], carried); err != nil {
			b.Damaged = append(b.Damaged, Damage{File: name, Err: err})
			continue
		}
		carried.Iteration = n
		b.Iterations = append(b.Iterations, carried)
	}
	return b
}

// Archive returns the files of the nth rejected attempt, named as in a bundle.
func (f Files) Archive(n int) Files {
	archive := Files{}
	for name, data := range f {
		if i, rest, ok := CutIteration(name); ok && i == n {
			archive[rest] = data
		}
	}
	return archive
}

// add decodes one file into the bundle. It ignores a name that is no record's.
func (b *Bundle) add(name string, data []byte) error {
	switch name {
	case FileGraphState:
		// Its content decides nothing, so only a newer format is worth refusing.
		err := decodeInto(data, &b.GraphState)
		if newer, ok := errors.AsType[*NewerFormatError](err); ok {
			return newer
		}
	case FileBrief:
		return decodeInto(data, &b.Brief)
	case FileAttempt:
		return decodeInto(data, &b.Attempt)
	case FileGates:
		return decodeInto(data, &b.Gates)
	case FileSummary:
		return decodeInto(data, &b.Summary)
	case FileDeferred:
		return decodeInto(data, &b.Deferred)
	case FileTelemetry:
		return decodeInto(data, &b.Telemetry)
	case FilePublish:
		return decodeInto(data, &b.Publish)
	case FileLineage:
		return decodeInto(data, &b.Lineage)
	case FileSizing:
		return decodeInto(data, &b.Sizing)
	}
	if role := reviewRole(name); role != "" {
		review := &Review{}
		if err := Decode(data, review); err != nil {
			return err
		}
		if review.Role != role {
			return fmt.Errorf("it is the review of %q", review.Role)
		}
		b.Reviews = append(b.Reviews, review)
	}
	if n := decisionNumber(name); n > 0 {
		b.lastDecision = n
		decision := &Decision{File: name}
		if err := Decode(data, decision); err != nil {
			return err
		}
		b.Decisions = append(b.Decisions, decision)
	}
	return nil
}

// decodeInto points into at a new record, and leaves it alone if data cannot be read.
func decodeInto[T any, R interface {
	*T
	Record
}](data []byte, into *R) error {
	r := R(new(T))
	if err := Decode(data, r); err != nil {
		return err
	}
	*into = r
	return nil
}

// Review returns a role's review, current or not, or nil.
func (b *Bundle) Review(role Role) *Review {
	for _, r := range b.Reviews {
		if r.Role == role {
			return r
		}
	}
	return nil
}

// NextDecision names the file of a signed decision that is added now.
func (b *Bundle) NextDecision(d *Decision) string {
	last := b.lastDecision
	for _, earlier := range b.Decisions { // Some may have been fetched since the bundle was read.
		last = max(last, decisionNumber(earlier.File))
	}
	return withTag(DecisionFile(last+1, d.Kind), d.Hash())
}

// AttemptNumber counts the attempt in hand, from 1.
func (b *Bundle) AttemptNumber() int {
	if n := len(b.Iterations); n > 0 {
		return b.Iterations[n-1].Iteration + 1
	}
	return 1
}

// AutomaticRebuilds counts the rebuilds since a person last sent the loop back.
func (b *Bundle) AutomaticRebuilds() int {
	n := 0
	for _, iteration := range slices.Backward(b.Iterations) {
		if !iteration.Automatic() {
			break
		}
		n++
	}
	return n
}
