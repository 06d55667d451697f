// Package fileservice makes a plain path mean the driver's file on every executor.
//
// An executor compares its own stamp of a file with the driver's. If they are equal, as on a shared mount, it opens
// the file directly. Otherwise its FS reads and writes through the driver, in blocks, over the stream that the driver
// opened.
//
// The driver serves only what its Catalog lists: the input files and saves of running stages, and the files of
// --files. Executors write only drafts, and the driver alone publishes them.
package fileservice
