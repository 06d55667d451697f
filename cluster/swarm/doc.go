// Package swarm spreads content that every executor needs, which is broadcasts, plugins and the files of --files, from
// one executor to the next. The driver sends each at most twice, however many executors there are.
//
// An executor asks the driver's Tracker where to find some content. The tracker arranges those that ask in a binary
// tree, with the driver at its root, and answers with the executor's parent and a hash of each piece. The executor's
// Copies reads the pieces from that parent, checks them, and keeps them in a file for its own children. A parent passes
// on each piece as it arrives, so the depth of the tree adds only the time of a few pieces.
//
// Invariants:
//   - No piece from a peer is used or passed on before it has matched the driver's hash.
//   - Whatever goes wrong with a peer, the executor reads the remaining pieces from the driver. So peers affect only
//     how long a fetch takes.
//   - An executor's parent has asked before it, and was ready for children before it asked. So no two wait for each
//     other.
package swarm
