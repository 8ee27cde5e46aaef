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
	// An item takes two bytes at least, so most files need no counting.
	if len(data) >= 2*maxItems && countItems(data) > maxItems {
		return fmt.Errorf("it lists more than %d items", maxItems)
	}
	return nil
}

// countItems counts the commas that stand directly in JSON arrays. It stops once it is past maxItems.
func countItems(data []byte) int {
	var (
		brackets []byte // Those that are open, the innermost last.
		inString bool
		items    int
	)
	for i := 0; i < len(data) && items <= maxItems; i++ {
		switch c := data[i]; {
		case c == '\\':
			i++ // Skip the escaped byte.
		case c == '"':
			inString = !inString
		case inString:
			continue
		case c == '[' || c == '{':
			brackets = append(brackets, c)
		case len(brackets) == 0:
			continue
		case c == ']' || c == '}':
			brackets = brackets[:len(brackets)-1]
		case c == ',' && brackets[len(brackets)-1] == '[':
			items++
		}
	}
	return items
}
