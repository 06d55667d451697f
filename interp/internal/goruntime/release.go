package goruntime

import (
	"fmt"
	"go/build"
	"go/version"
	"runtime"
	"slices"
	"strings"
)

// Releases lists the Go releases that ferro has been checked against, oldest first.
var Releases = []string{"go1.26", "go1.27"}

// Language returns the release whose language and standard library users get. That is the one that built this binary,
// or the newest known one if the binary's is not known.
func Language() string { return languageOf(runtime.Version()) }

func languageOf(goVersion string) string {
	if language := version.Lang(PlainVersion(goVersion)); slices.Contains(Releases, language) {
		return language
	}
	// The version may be anything, but the release tags say which languages this binary's go/types accepts.
	for _, release := range slices.Backward(Releases) {
		if slices.Contains(build.Default.ReleaseTags, release) {
			return release
		}
	}
	return Releases[0]
}

// PlainVersion cuts off what a distribution or an experiment adds to a version, as in "go1.26.8 (Red Hat 1.26.8-1)".
func PlainVersion(goVersion string) string {
	goVersion, _, _ = strings.Cut(strings.TrimSpace(goVersion), " ")
	goVersion, _, _ = strings.Cut(goVersion, "-X:")
	return goVersion
}

// Caveat says what users lose because of the Go release that built this binary, and what to do. It is empty if the
// release is known and passes Check.
func Caveat() string { return caveat(runtime.Version(), Check()) }

func caveat(goVersion string, mismatch *Mismatch) string {
	language := languageOf(goVersion)
	isKnown := version.Lang(PlainVersion(goVersion)) == language
	var effect string
	switch {
	case mismatch == nil && isKnown:
		return ""
	case mismatch == nil:
		effect = "it offers the language and library of " + language
	case mismatch.StopsPlugins:
		effect = fmt.Sprintf("%v, so no code can run", mismatch)
	default:
		effect = fmt.Sprintf("%v, so nothing is interpreted and every cell waits for the compiler", mismatch)
	}
	return fmt.Sprintf("this ferro was built with %s, which it does not know: %s. %s", goVersion, effect, Remedy())
}

// Remedy says how to get a ferro that knows its Go release.
func Remedy() string {
	return fmt.Sprintf("Upgrade ferro, or build it with GOTOOLCHAIN=%s.0", Releases[len(Releases)-1])
}
