// Package jsonl reads and writes JSON records: one to a line or, for reading, a document that is an array or a series
// of values.
//
// Settling looks at the start of a file, once, and gives its Dialect: which of those it is, and how its dates are
// spelled. A Reader then cuts any range of the file into records, and decodes each with functions that were built for
// the element's type. A bad record never hides the next one, except that bad syntax in a document ends the reading.
//
// The package has its own parser, Cursor, because the libraries copy every string, reject the bare NaN that Python
// writes, and take several times as long to pass a value that nothing reads. It maps values to fields itself, because
// an Option has no methods that a library could call, and keys match names more loosely than theirs do.
package jsonl
