package gatefile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Result is one problem that a linter found.
type Result struct {
	Rule, Message string
	// Minor is set for the levels below a warning.
	Minor bool
	// File is empty and Line 0 where the tool gave none.
	File string
	Line int
}

// ReadResults reads SARIF 2.1.0. It leaves out results that are suppressed, absent or no problem.
// A run that says that its tool failed, or that has no list of results, is an error.
func ReadResults(r io.Reader) ([]Result, error) {
	d := json.NewDecoder(open(r))
	var results []Result
	version, runs := "", 0
	err := eachMember(d, func(key string) error {
		switch key {
		case "version":
			return d.Decode(&version)
		case "runs":
			return eachItem(d, func() error {
				found, err := readRun(d, maxItems-len(results))
				results, runs = append(results, found...), runs+1
				return err
			})
		}
		return skipValue(d)
	})
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is empty or cut short")
	case err != nil:
		return nil, err
	case version != "2.1.0":
		return nil, errors.New("it is not SARIF 2.1.0")
	case runs == 0:
		return nil, errors.New("it has no run")
	}
	_, err = d.Token()
	if !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("more follows its end"))
	}
	return results, nil
}

type sarifLocation struct {
	URI, URIBaseID string
	Index          *int
}

type sarifRule struct {
	ID                   string
	DefaultConfiguration struct{ Level string }
}

type sarifSuppression struct{ Status string }

type sarifResult struct {
	RuleID, Level, Kind, BaselineState string

	RuleIndex *int
	Rule      struct{ ID string }
	Message   struct {
		Text, ID  string
		Arguments []string
	}
	Locations []struct {
		PhysicalLocation struct {
			ArtifactLocation sarifLocation
			Region           struct{ StartLine int }
		}
	}
	Suppressions []sarifSuppression
}

// sarifRun is what results refer to. It may stand before or after them in the file.
type sarifRun struct {
	tool      struct{ Driver struct{ Rules []sarifRule } }
	artifacts []struct{ Location sarifLocation }
	bases     map[string]sarifLocation
}

func readRun(d *json.Decoder, limit int) ([]Result, error) {
	var run sarifRun
	var found []sarifResult
	listed := false
	err := eachMember(d, func(key string) error {
		switch key {
		case "tool":
			return d.Decode(&run.tool)
		case "artifacts":
			return d.Decode(&run.artifacts)
		case "originalUriBaseIds":
			return d.Decode(&run.bases)
		case "invocations":
			return eachItem(d, func() error { return checkInvocation(d) })
		case "results":
			listed = true
			return eachItem(d, func() error {
				var r sarifResult
				if err := d.Decode(&r); err != nil {
					return err
				}
				if r.isProblem() {
					r.Message.Text = clip(r.Message.Text)
					found = append(found, r)
				}
				if len(found) > limit {
					return errTooMany
				}
				return nil
			})
		}
		return skipValue(d)
	})
	if err != nil {
		return nil, err
	}
	if !listed {
		return nil, errors.New("a run has no list of results, so its tool did not finish")
	}
	return run.resolve(found), nil
}

func checkInvocation(d *json.Decoder) error {
	invocation := struct{ ExecutionSuccessful bool }{true}
	if err := d.Decode(&invocation); err != nil {
		return err
	}
	if !invocation.ExecutionSuccessful {
		return errors.New("it says that the tool did not finish")
	}
	return nil
}

func (r sarifResult) isProblem() bool {
	suppresses := func(s sarifSuppression) bool { return s.Status == "" || s.Status == "accepted" }
	return !slices.Contains([]string{"pass", "informational", "notApplicable"}, r.Kind) &&
		r.BaselineState != "absent" && !slices.ContainsFunc(r.Suppressions, suppresses)
}

func (run sarifRun) resolve(found []sarifResult) []Result {
	rules, levels := run.tool.Driver.Rules, map[string]string{}
	for _, rule := range rules {
		levels[rule.ID] = rule.DefaultConfiguration.Level
	}
	var results []Result
	for _, r := range found {
		result := Result{Rule: cmp.Or(r.RuleID, r.Rule.ID), Message: cmp.Or(r.Message.Text, r.Message.ID)}
		if result.Rule == "" && within(r.RuleIndex, len(rules)) {
			result.Rule = rules[*r.RuleIndex].ID
		}
		for i, argument := range r.Message.Arguments[:min(len(r.Message.Arguments), 10)] {
			result.Message = clip(strings.Replace(result.Message, "{"+strconv.Itoa(i)+"}", argument, 1))
		}
		level := cmp.Or(r.Level, levels[result.Rule])
		result.Minor = level == "note" || level == "none"
		if len(r.Locations) > 0 {
			at := r.Locations[0].PhysicalLocation
			result.File, result.Line = run.file(at.ArtifactLocation), max(at.Region.StartLine, 0)
		}
		results = append(results, result)
	}
	return results
}

func within(index *int, length int) bool { return index != nil && *index >= 0 && *index < length }

// file returns the path that a location names.
func (run sarifRun) file(at sarifLocation) string {
	if at.URI == "" && within(at.Index, len(run.artifacts)) {
		at = run.artifacts[*at.Index].Location
	}
	file := uriPath(at.URI)
	// A base may have a base, and the count ends a circle of them.
	for range 8 {
		if file == "" || path.IsAbs(file) {
			break
		}
		at = run.bases[at.URIBaseID]
		file = path.Join(uriPath(at.URI), file)
	}
	return file
}

func uriPath(uri string) string {
	uri = strings.TrimPrefix(strings.TrimPrefix(uri, "file://"), "file:")
	decoded, err := url.PathUnescape(uri)
	if err != nil {
		return uri // The tool wrote a plain path.
	}
	return decoded
}

// eachMember calls read for each key of the next object. read must take the key's value.
func eachMember(d *json.Decoder, read func(key string) error) error {
	return eachWithin(d, '{', func() error {
		token, err := d.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return read(key)
	})
}

// eachItem calls read for each item of the next array. read must take the item.
func eachItem(d *json.Decoder, read func() error) error { return eachWithin(d, '[', read) }

func eachWithin(d *json.Decoder, opening json.Delim, read func() error) error {
	token, err := d.Token()
	if err != nil {
		return err
	}
	if token != opening {
		return fmt.Errorf("it is not SARIF: %q is missing near byte %d", opening, d.InputOffset())
	}
	for d.More() {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}

// skipValue passes over the next value without holding it.
func skipValue(d *json.Decoder) error {
	for depth := 0; depth <= maxDepth; {
		token, err := d.Token()
		if err != nil {
			return err
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if depth == 0 {
			return nil
		}
	}
	return errTooDeep
}
