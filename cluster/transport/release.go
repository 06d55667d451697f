package transport

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/ferro/ferro/core/wire"
)

// release identifies a build of ferro. Both ends of a connection must have the same, because the encodings of plans
// and code have no versions of their own.
type release struct {
	Name   [64]byte // zeros if the build was not stamped with a version
	Schema uint32
}

var ownRelease = sync.OnceValue(func() release {
	r := release{Schema: wire.Schema()}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		copy(r.Name[:], info.Main.Version)
	}
	return r
})

func (r release) name() string { return string(bytes.TrimRight(r.Name[:], "\x00")) }

func (r release) matches(other release) bool {
	return r.Schema == other.Schema && (r.Name == other.Name || r.name() == "" || other.name() == "")
}

func (r release) String() string {
	return fmt.Sprintf("%s (plans %08x)", cmp.Or(r.name(), "devel"), r.Schema)
}
