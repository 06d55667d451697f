// Package goruntime holds all that ferro knows of the internals of Go's runtime and toolchain. No other package
// mirrors a runtime type, uses go:linkname on the runtime or reads an object file.
//
// It provides:
//   - an owner for each goroutine, which its children inherit (owner.go), and the depth of its stack (relay.go);
//   - func values that carry a description (relay.go);
//   - named types with methods, made at run time (forge.go, slot.go), from mirrors of the runtime's type descriptors
//     and method tables (descriptor.go, itab.go);
//   - calls that follow the register convention, which a deferred call needs (convention.go);
//   - whether the garbage collector is marking (collector.go);
//   - the run-time errors that plain Go cannot provoke (errors.go);
//   - the types of the binary and its plugins, by name and by address (modules.go);
//   - one method table for each interface and type, whichever plugins bring one (unify.go, macho.go);
//   - the renaming of types and of an initialisation task in an object file (object.go, inittask.go).
//
// What differs between Go releases is in a file for each, such as go127.go. Check tests every assumption against the
// running Go, and the interpreter's share of this package must not be used if it fails. CONTRIBUTING.md has the steps
// for a new release.
package goruntime
