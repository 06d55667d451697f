//go:build !linux && !darwin

package vfs

import "errors"

func exchangeAtomically(_, _ string) error { return errors.ErrUnsupported }
