package secret

import "slices"

// Distinctive returns the values that Find looks for.
func (s Set) Distinctive() Set {
	return slices.DeleteFunc(slices.Clone(s), func(v value) bool { return !v.distinctive })
}

// Select returns the values that wanted selects by their text.
func (s Set) Select(wanted func(text string) (bool, error)) (Set, error) {
	var selected Set
	for _, v := range s {
		ok, err := wanted(v.text)
		if err != nil {
			return nil, err
		}
		if ok {
			selected = append(selected, v)
		}
	}
	return selected, nil
}
