package remote

import (
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
)

// question is what an executor asks of its driver. One field is set.
type question struct {
	Describe string `json:",omitempty"` // a unit's key; the answer is a description, a newline and the unit's text
	Plugin   string `json:",omitempty"` // a unit's key; the answer is its file
	Compile  *int   `json:",omitempty"` // a function's number; the answer is a unit's key, or empty
}

func (q question) bytes() []byte {
	encoded, _ := json.Marshal(q) // its fields are plain
	return encoded
}

// interpreted describes a unit that is no plugin. One that is has the build that made it as its description.
const interpreted = "interpreted"

// build says which plugins this binary can load. Trying one that does not fit would leave its symbols behind.
func build() string {
	traits := []string{runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if strings.HasPrefix(s.Key, "GO") || s.Key == "CGO_ENABLED" || s.Key == "-race" ||
				s.Key == "-trimpath" || s.Key == "-gcflags" || s.Key == "-pgo" {
				traits = append(traits, s.Key+"="+s.Value)
			}
		}
	}
	// The standard library's place is part of its packages' identity.
	code := reflect.ValueOf(strings.Fields).Pointer()
	file, _ := runtime.FuncForPC(code).FileLine(code)
	return fmt.Sprintf("%s in %q", strings.Join(traits, " "), strings.TrimSuffix(file, "strings/strings.go"))
}
