// Package protocol has the messages and services of a cluster, generated from the .proto files.
//
// A worker or driver has one stream of Messages to the master, and a driver has one to each executor. Plans, results
// and other large values travel as a Message's payload, in the encoding of package wire. Blocks have streams of their
// own. Both ends of a connection must be the same release, so nothing here is kept for older ones.
package protocol

import (
	"strconv"
	"strings"
)

//go:generate go run ./internal/gen

// Version is compared when a connection opens.
const Version = 3

// Name is the executor's id as its application knows it.
func (k *ExecutorKey) Name() string { return strconv.Itoa(int(k.GetId())) }

// Path names the executor in the whole cluster.
func (k *ExecutorKey) Path() string { return k.GetAppId() + "/" + k.Name() }

// Ended reports whether an executor in this state is gone.
func (s ExecutorState) Ended() bool { return s >= ExecutorState_EXITED }

// Text makes s fit for a string field, which must hold UTF-8.
func Text(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// Ended reports whether the process of an attempt in this state is gone.
func (s AttemptState) Ended() bool { return s >= AttemptState_ATTEMPT_FINISHED }

// Path names the attempt in the whole cluster.
func (a *DriverAttempt) Path() string {
	return a.GetSubmission().GetId() + "/" + strconv.Itoa(int(a.GetNumber()))
}
