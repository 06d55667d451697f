// Package recovery elects the master that leads, and stores what the next leader needs to know.
//
// A Store is shared by the masters of a cluster. This package has the one that lives in a folder, where the leader is
// whoever holds a file lock, and package etcd has the other. Both keep the same Records: a JSON value for each worker
// and application.
//
// Invariants:
//   - A Term's writes fail once another master has been elected.
//   - The records carry a version. A master refuses a store that is newer or damaged, and leaves it unchanged.
//   - No secret, setting, environment or code is stored.
package recovery
