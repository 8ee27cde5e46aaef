package fault

import (
	"cmp"
	"slices"
)

// Worst returns the error that decides a command over many loops: a failure,
// then a mistake, then a hold, then a wait.
func Worst(errs ...error) error {
	order := []Kind{Infra, Usage, Held, Waiting}
	errs = slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil })
	if len(errs) == 0 {
		return nil
	}
	return slices.MinFunc(errs, func(a, b error) int {
		return cmp.Compare(slices.Index(order, KindOf(a)), slices.Index(order, KindOf(b)))
	})
}
