// Package record defines every committed record, where it lives and how it is
// read. specs/bundle-format-v2.md is the contract. The package does no I/O.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const (
	// Format is the bundle format that this build writes.
	Format = 2
	// FirstFormat is the oldest one that it reads.
	FirstFormat = 1
	// MaxSize bounds a record file.
	MaxSize = 16 << 20
)

// Header opens every JSON record. Encode fills it in.
type Header struct {
	Format int `json:"bundle-format"`
}

func (h *Header) header() *Header { return h }

// Record is a JSON record. A type becomes one by embedding Header.
type Record interface {
	header() *Header
	// Validate reports what a conforming writer would not have written.
	Validate() error
}

// NewerFormatError refuses a record that a later release wrote.
type NewerFormatError struct{ Format int }

func (e *NewerFormatError) Error() string {
	return fmt.Sprintf("it has bundle-format %d and this git pdca reads %d; upgrade git pdca", e.Format, Format)
}

// Encode returns the bytes of r's file, in today's format. Only a decision
// keeps an earlier one, because nobody but its signer can make it anew.
func Encode(r Record) ([]byte, error) {
	if d, ok := r.(*Decision); !ok || d.Format == 0 {
		r.header().Format = Format
	}
	if err := r.Validate(); err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(r); err != nil {
		return nil, err
	}
	if err := checkSize(buf.Bytes()); err != nil {
		return nil, err
	}
	return buf.Bytes(), nil
}

// Decode reads a record's file into r. Unknown keys are ignored.
func Decode(data []byte, r Record) error {
	if err := checkSize(data); err != nil {
		return err
	}
	// Unmarshal fills what it can, so the format is known even when a later
	// format changed another key's type.
	err := json.Unmarshal(data, r)
	switch format := r.header().Format; {
	case format > Format:
		return &NewerFormatError{Format: format}
	case err != nil:
		return fmt.Errorf("it is not a valid record: %w", err)
	case format < FirstFormat:
		return errors.New(`it has no "bundle-format"`)
	}
	return r.Validate()
}

// oneOf checks a closed set of values.
func oneOf[S ~string](key string, value S, allowed ...S) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q, not one of %q", key, value, allowed)
}

// ErrBareCR is about a line of a file whose format knows only LF and CRLF.
var ErrBareCR = errors.New("it ends in a carriage return alone; save the file with LF or CRLF line ends")
