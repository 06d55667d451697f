package imports

import (
	"net/url"
	"runtime"
	"strings"

	"github.com/ferro/ferro/interp/front/source"
)

// PathOfFunction returns the link path of the package that declares a function, given the function's name in a
// backtrace.
func PathOfFunction(name string) string {
	name, _, _ = strings.Cut(name, "[")
	lastElement := strings.LastIndex(name, "/") + 1
	base, _, _ := strings.Cut(name[lastElement:], ".")
	path, _ := url.PathUnescape(name[:lastElement] + base) // The linker escapes the dots of the last element.
	return path
}

// maxPanicFrames keeps a deep library from crowding the user's own lines out of a backtrace.
const maxPanicFrames = 4

// PanicFrames lists the innermost frames of a panic that began in the code of a module, with their files marked by
// source.ModuleFile. It must be called by a deferred function, while the panic's stack is still there.
func PanicFrames() (found []runtime.Frame) {
	mu.Lock()
	defer mu.Unlock()
	if len(exports) == 0 {
		return nil
	}
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more && len(found) < maxPanicFrames; {
		var frame runtime.Frame
		frame, more = frames.Next()
		path := PathOfFunction(frame.Function)
		if source.IsTyped(frame.File) || strings.HasPrefix(path, "github.com/traefik/yaegi/") {
			break // The user's own code begins here.
		}
		if _, isFromModule := exports[path]; isFromModule {
			frame.File = source.ModuleFile + frame.File
			found = append(found, frame)
		}
	}
	return found
}
