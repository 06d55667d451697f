// Package abi is the contract between a unit, the tier that runs it, and the host.
//
// A unit is one Go file of package main that imports packages by their link paths. Its package-level
// variables have no initialisers and it has no init or main function. Its //line directives name what the user typed.
// Values cross its edge by address and are reinterpreted, so both tiers lay out every type as the compiler does.
package abi

import (
	"fmt"
	"regexp"
	"unsafe"
)

// Entry is a unit's function Link. It calls link once for each func variable that it shares:
// the host either stores a function of its own there or takes the one that the unit stored.
type Entry func(link func(name string, variable unsafe.Pointer))

// The names that mean something to a tier.
const (
	// EntryName is the function of type Entry.
	EntryName = "Link"

	// LayoutRef is declared as `func layoutRef[T any](p *T) any { return p }`. The host uses the result's address,
	// and its type for layout, field names and tags, never for identity or methods.
	LayoutRef = "layoutRef"

	// PrintRef is declared like LayoutRef, but the host may also call the methods in T, as fmt's %v does.
	PrintRef = "printRef"

	// Interpreted is a line of every unit. The native tier builds it as Compiled, for code that has a faster form there.
	Interpreted = "const compiled = false\n"
	Compiled    = "const compiled = true\n"

	// CompiledOnly makes the rest of its line a comment, and the native tier removes it. Such a line may use what the
	// interpreter does not have.
	CompiledOnly = "//" + Mark + " "

	// SentinelPrefix starts the name under which Link shares a variable that is an error of an imported package.
	SentinelPrefix = "error "
)

// Trusted is the file that line directives name for generated code in which no index is out of range and no pointer is
// nil. The interpreter leaves out those checks, which are half of a short loop.
const Trusted = "/ferro-trusted"

// Mark joins a name that the user typed to the number that makes it unique: Tripǂ12, or Tripǂ12v3.
// It is a letter to the compiler and nobody types it.
const Mark = "ǂ"

// LinkPrefix goes before the path of a package that must not be taken for another of that path in the same process.
func LinkPrefix(digest [32]byte) string { return fmt.Sprintf("~%x/", digest[:4]) }

var marks = regexp.MustCompile(Mark + `[0-9v]*|~[0-9a-f]{8}/`)

// Unmark turns every unique name and link path in text back into what the user typed.
func Unmark(text string) string { return marks.ReplaceAllString(text, "") }
