// Package blocks streams shuffle output and cached partitions from one executor to another.
//
// Each executor has a Server for its own blocks, and a Client with one connection to each peer. A block travels as the
// encoded chunks that it is stored in. A reduce task keeps streams open to as many executors as its memory allows,
// and they send ahead as far as gRPC's window does. When an executor drains, its peers copy its blocks, and a reader
// that misses a block asks the driver where it went.
//
// Invariants:
//   - A task gets its shuffle input in map order, and each chunk once, even if a fetch is retried or the block moves
//     meanwhile.
//   - Every request carries the driver's session id, so an executor of another application that has reused a port
//     serves nothing.
//   - Shuffle output that cannot be fetched gives an *executor.FetchError, which makes the scheduler compute it again.
package blocks
