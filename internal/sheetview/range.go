package sheetview

import (
	"errors"
	"net/url"
	"strconv"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Range is the lines that a host asks its server for, when the person wants more context.
type Range struct {
	Blob        record.ObjectID
	First, Last int
}

// ParseRange reads the keys blob, first and last of a query.
func ParseRange(query url.Values) (Range, error) {
	first, errFirst := strconv.Atoi(query.Get("first"))
	last, errLast := strconv.Atoi(query.Get("last"))
	if errors.Join(errFirst, errLast) != nil {
		return Range{}, fault.Usagef("first and last must be line numbers")
	}
	return Range{Blob: record.ObjectID(query.Get("blob")), First: first, Last: last}, nil
}
