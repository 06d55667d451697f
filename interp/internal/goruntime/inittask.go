package goruntime

import (
	"bytes"
	"errors"
	"runtime"
)

// initTaskSuffix follows a package's path in the name of the symbol that lists its initialisers and its imports.
const initTaskSuffix = "..inittask"

// RenameInitTask returns a package's archive with its initialisation task named as that of another package. The two
// paths must have the same length.
func RenameInitTask(archive []byte, from, to string) ([]byte, error) {
	if !bytes.Contains(archive, []byte(from+initTaskSuffix)) {
		return nil, errors.New("this Go release initialises packages in a way that ferro does not know")
	}
	return bytes.ReplaceAll(archive, []byte(from+initTaskSuffix), []byte(to+initTaskSuffix)), nil
}

// InitialisingFunction finds, on the stack of a panic, the outermost function that the runtime had called to initialise
// a package. It must be called by a deferred function.
func InitialisingFunction() (name string) {
	callers := make([]uintptr, 1024)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if frame.Function == "runtime.doInit1" || !more {
			return name
		}
		name = frame.Function
	}
}
