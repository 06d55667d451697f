package plugin

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// buildSettings are those of the running binary. A plugin that differs in one of them does not load.
type buildSettings struct {
	flags []string // For the go command.
	env   []string
	race  bool
	unfit error // Why this binary can load no plugin.
}

var settings = sync.OnceValue(readBuildSettings)

// HostID describes how this binary was built. Two binaries with the same one can load the same plugins. Trying a plugin
// that does not fit would leave its symbols behind in the process.
func HostID() string {
	// A distribution may patch the standard library and keep its version, so the library's place is included.
	code := reflect.ValueOf(strings.Fields).Pointer()
	file, _ := runtime.FuncForPC(code).FileLine(code)
	traits := slices.Concat([]string{runtime.Version()}, settings().flags, settings().env)
	return fmt.Sprintf("%s in %q", strings.Join(traits, " "), strings.TrimSuffix(file, "strings/strings.go"))
}

func readBuildSettings() buildSettings {
	var s buildSettings
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return buildSettings{unfit: errors.New("this binary does not say how it was built")}
	}
	for _, setting := range info.Settings {
		switch key, value := setting.Key, setting.Value; {
		case key == "-race" || key == "-trimpath":
			s.flags, s.race = append(s.flags, key), s.race || key == "-race"
		case key == "-tags" || key == "-gcflags":
			s.flags = append(s.flags, key+"="+value)
		case key == "-pgo" && value != "":
			s.flags = append(s.flags, key+"="+value)
			s.unfit = errors.New("ferro was built with PGO, and such a binary loads no plugins; build it with -pgo=off")
		case key == "CGO_ENABLED" && value != "1":
			s.unfit = errors.New("ferro was built without cgo; install a C compiler and build it again")
		case strings.HasPrefix(key, "GO") || key == "CGO_ENABLED":
			s.env = append(s.env, key+"="+value)
		}
	}
	return s
}
