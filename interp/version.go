package interp

import (
	"runtime/debug"

	"github.com/ferro/ferro/interp/internal/goruntime"
)

// Version is the module version that this binary was built from, or "devel".
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// ReleaseCaveat says what users lose if ferro does not know the Go release that built it. Otherwise it is empty.
func ReleaseCaveat() string { return goruntime.Caveat() }
