package record

import "strconv"

// addOptional appends a list that format 1 did not have: its name, its length
// and the fields of each item. An empty list adds nothing, so the digests and
// signatures of records without it stay as they were.
func addOptional[T any](f Fields, name string, items []T, fields func(T) []string) Fields {
	if len(items) == 0 {
		return f
	}
	f = f.Add(name, strconv.Itoa(len(items)))
	for _, item := range items {
		f = f.Add(fields(item)...)
	}
	return f
}
