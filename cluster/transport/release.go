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

// ReleaseLine names this release in one line, for data that reaches another process without a handshake.
func ReleaseLine() string { return fmt.Sprintf("%d %q\n", ownRelease().Schema, ownRelease().name()) }

// CheckReleaseLine returns an error unless the line is the ReleaseLine of a release that this one can work with.
func CheckReleaseLine(line string) error {
	var other release
	var name string
	_, _ = fmt.Sscanf(line, "%d %q", &other.Schema, &name) // What cannot be read does not match.
	copy(other.Name[:], name)
	return ownRelease().check(other)
}

func (r release) check(other release) error {
	if r.matches(other) {
		return nil
	}
	return mismatch("wrong version: it is ferro %s and this is ferro %s; run the same release on both", other, r)
}
