package record

import "fmt"

// maxItems bounds the items of all lists in a record. Each takes far more
// memory than the two or three bytes that can stand for it.
const maxItems = 200_000

// checkSize refuses a record's file before it is decoded.
func checkSize(data []byte) error {
	if len(data) > MaxSize {
		return fmt.Errorf("it is larger than %d MiB", MaxSize>>20)
	}
	if len(data) < 2*maxItems {
		return nil
	}
	var (
		open   []byte
		quoted bool
		items  int
	)
	for i := 0; i < len(data) && items <= maxItems; i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			open = append(open, c)
		case len(open) == 0:
		case c == ']' || c == '}':
			open = open[:len(open)-1]
		case c == ',' && open[len(open)-1] == '[':
			items++
		}
	}
	if items > maxItems {
		return fmt.Errorf("it lists more than %d items", maxItems)
	}
	return nil
}
