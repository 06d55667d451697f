// Package transport opens a cluster's connections, checks who is at the other end, and keeps its streams alive.
//
// A Server listens and a Dialer connects. Every connection starts with the handshake of handshake.go, and only then
// is given to gRPC. A Link wraps one gRPC stream with heartbeats, a send queue that never blocks, and payloads of any
// size. Dialer.Join registers with whichever of several masters leads. docs/security.md describes the guarantees to
// users.
//
// Invariants:
//   - No service sees a byte from a peer that has not passed the handshake, and a client sends nothing but its greeting
//     and proof to a server that has not.
//   - The secret is never sent. A proof of it is good for one connection only.
//   - With no secret, a server listens only on loopback, and both ends must belong to the same account. Only
//     ferro.network.insecure lifts this.
//   - A Conn never reconnects, so its end tells the owner that the peer may have lost its state.
package transport
