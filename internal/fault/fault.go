// Package fault sorts errors by who can fix them, which decides the exit code.
// An error that carries no Kind is an infrastructure failure.
package fault

import (
	"errors"
	"fmt"
)

// Kind says why work stopped.
type Kind int

const (
	// Infra is a failure of git, the disk, the network or a tool. It is never a verdict.
	Infra Kind = iota
	// Held is a refusal: the loop needs work first.
	Held
	// Usage is a mistake in the command line or the config.
	Usage
	// Waiting means that a person or a manual role must act.
	Waiting
)

// Error is an error with a Kind.
type Error struct {
	Kind Kind
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Heldf formats a refusal. The message names the cause and the next step.
func Heldf(format string, args ...any) error {
	return &Error{Kind: Held, Err: fmt.Errorf(format, args...)}
}

// Usagef formats a mistake in the command line or the config.
func Usagef(format string, args ...any) error {
	return &Error{Kind: Usage, Err: fmt.Errorf(format, args...)}
}

// KindOf returns the outermost Kind in err's chain.
func KindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Infra
}
