//go:build !linux

package proc

import "errors"

// CanConfine reports whether the kernel can enforce a Fence.
func CanConfine() bool { return false }

// Confine returns the argv that runs argv inside a fence.
func Confine([]string, Fence) ([]string, error) { return nil, errors.ErrUnsupported }

func runIfConfiner() {}
