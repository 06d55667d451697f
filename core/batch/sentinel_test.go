package batch_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
)

type codeError struct {
	code  int
	cause error
}

func (e *codeError) Error() string { return fmt.Sprint("code ", e.code) }

func TestErrorsFromTheDriverKeepTheirIdentity(t *testing.T) {
	inner, ring := errors.New("inner"), &codeError{code: 2}
	ring.cause = ring
	given := []error{errors.New("same"), errors.New("same"), &codeError{code: 1}, fmt.Errorf("a: %w", inner), ring, io.EOF}
	for way, got := range everyCopy(t, given...) {
		if !slices.Equal(got, given) {
			t.Errorf("%s: %v are not the same errors", way, got)
		}
	}
	if got := roundTrip(t, []error{inner})[0]; got != inner { //nolint:errorlint // identity is the point
		t.Error("an error that a sentinel wraps has lost its identity")
	}
}

func TestErrorsThatATaskMakesAreData(t *testing.T) {
	for _, made := range []error{errors.New("made"), &codeError{code: 3}} {
		if got := roundTrip(t, []error{made})[0]; errors.Is(got, made) || got.Error() != made.Error() {
			t.Errorf("%v came back as %v, or as itself", made, got)
		}
	}
}
