package vfs

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// Owner names a save and the process that drives it, as MACHINE-PID-ID. It is stored with the save's traces, so that a
// later save on the same machine can tell whether they have been left behind.
type Owner string

// running holds the Owner of each of this process's saves that has not ended.
var running sync.Map

// OwnerOf returns the Owner of one of this process's saves.
func OwnerOf(saveID string) Owner {
	return Owner(fmt.Sprintf("%s-%d-%s", machine(), os.Getpid(), saveID))
}

// Hold marks the save as running until release is called.
func (o Owner) Hold() (release func()) {
	running.Store(o, true)
	return func() { running.Delete(o) }
}

// SaveID returns the ID of the save.
func (o Owner) SaveID() string { return string(o[strings.LastIndexByte(string(o), '-')+1:]) }

// Ended reports whether the save is known to have ended. That is never known of a save on another machine.
func (o Owner) Ended() bool {
	rest, here := strings.CutPrefix(string(o), machine()+"-")
	number, _, _ := strings.Cut(rest, "-")
	pid, err := strconv.Atoi(number)
	if !here || err != nil || pid <= 0 {
		return false
	}
	if pid == os.Getpid() {
		_, isRunning := running.Load(o)
		return !isRunning
	}
	return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) // signal 0 only asks whether the process exists
}

// machine identifies the set of processes whose ids this one can see. Containers may share a host name and not those.
var machine = sync.OnceValue(func() string {
	namespace, _ := os.Readlink("/proc/self/ns/pid") // only Linux has one
	sum := fnv.New64a()
	sum.Write([]byte(host() + namespace))
	return strconv.FormatUint(sum.Sum64(), 36)
})
