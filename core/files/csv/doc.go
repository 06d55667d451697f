// Package csv reads and writes delimited text.
//
// Reading has two steps. Settling looks at the start of a file, once, and gives its Dialect: the separator, the escape,
// where the header is, and how each column spells numbers and dates. A Reader then reads any range of the file by that
// dialect, so every range agrees and none guesses. A record that contradicts the dialect is an error.
//
// A Reader has two paths. Runs of ordinary lines are split in one pass and converted a column at a time (run.go).
// Any other record goes through the tokenizer, which alone decides what is an error. The two must give the same rows.
//
// The package has its own tokenizer because encoding/csv cannot start in the middle of a file, copies every record,
// and cannot tell an empty cell from a quoted empty string.
package csv
