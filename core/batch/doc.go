// Package batch moves, hashes, compares, copies and encodes elements whose type is known only at run time.
//
// A Type is the plan for handling one Go type. A Slice is some values of it side by side, with the layout of a []T, and
// a Column is a view of one field of those. Operators pass each other Slices of up to Rows elements, called batches.
// A Ref refers to one value. Operators use only these. Methods that take or give an unsafe.Pointer, and the fields Data
// and Reflect, are for the packages that encode and decode rows, and the linter keeps them there.
//
// # Who owns a batch's memory
//
// A batch has two kinds of memory: the array of its elements, and what those point to.
//
// The array belongs to the operator that gives the batch, which fills it again once the call returns. An operator that
// keeps elements appends them to an array of its own. That is a shallow copy.
//
// What the elements point to does not change under the engine, so a shallow copy stays good. But other elements, other
// tasks or a cache may point to the same memory. Four things keep a user's function from writing to it:
//
//   - plan.Node.Shared says that a node's elements may point to memory that something else uses. It holds for what
//     comes from Parallelize, a cache or a shuffle, and for the values that a join repeats.
//   - kernel.Access says what a function may do with an argument: only read it, return a part of it, or write to it.
//   - Detach makes shallow copies deep. An operator calls it on a function's arguments only if they are Shared and the
//     Access is Writes. A function that only reads therefore costs no copy.
//   - Own is Detach that copies strings too. A string cannot change, but it may point into a large read buffer. So
//     whatever keeps a few elements for long owns them: a table's keys, a cache of values, and a task's result.
//
// There is one exception to "does not change": a function may return captured memory that it will overwrite. Package
// compute finds such rows (sharing.go), and detaches them before they reach an operator that keeps any.
//
// Values that are decoded point into the encoded bytes, which must not change afterwards. Values that cross between the
// user's code and the engine, such as the argument of Parallelize and the result of Collect, are always deep copies.
// Sentinel errors alone are never copied (sentinel.go).
package batch
