package lines

// Added returns the numbers, from 1 and in order, of the lines of to that from lacks.
func Added(from, to []byte) []int {
	var numbers []int
	for _, h := range diff(split(from), split(to)) {
		for i := h.new.start; i < h.new.end; i++ {
			numbers = append(numbers, i+1)
		}
	}
	return numbers
}
