package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"syscall"
	"unsafe"
)

// maxAdvised bounds the address space, and so the runtime's own tables, that adviseHugePages takes.
const maxAdvised = 2 << 30

var advised sync.Once

// adviseHugePages has the heap backed by huge pages, where Linux gives those only on request.
// Page faults and TLB misses otherwise take a fifth of a shuffle's time.
// Go has no setting for this and maps its heap as it grows, so this grows it by an allocation that is never touched,
// marks it all, and frees that for later allocations to use.
func adviseHugePages(budget int64) {
	advised.Do(func() {
		mode, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled") // no file, no huge pages
		overcommit, _ := os.ReadFile("/proc/sys/vm/overcommit_memory")
		var space syscall.Rlimit
		// Where address space is rationed, taking some could end the process.
		if !strings.Contains(string(mode), "[madvise]") || strings.HasPrefix(string(overcommit), "2") ||
			syscall.Getrlimit(syscall.RLIMIT_AS, &space) != nil || space.Cur != ^uint64(0) {
			return
		}
		adviseHeap(int(min(budget/2, maxAdvised)))
		debug.FreeOSMemory()
	})
}

func adviseHeap(growth int) {
	var untouched strings.Builder // unlike make, Grow does not clear its memory
	untouched.Grow(growth)
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	end := (uintptr(unsafe.Pointer(unsafe.StringData(untouched.String()))) +
		uintptr(growth)) &^ uintptr(os.Getpagesize()-1)
	size := min(uintptr(stats.HeapSys), end)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, end-size, size, syscall.MADV_HUGEPAGE) // it is only advice
}
