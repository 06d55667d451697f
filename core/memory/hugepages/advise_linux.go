package hugepages

import (
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"unsafe"
)

// Advise asks for huge pages for the heap and for its next growth bytes. It costs a garbage collection.
func Advise(growth int) {
	mode, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled") // no file, no huge pages
	overcommit, _ := os.ReadFile("/proc/sys/vm/overcommit_memory")
	var space syscall.Rlimit
	// Where address space is rationed, taking some could end the process.
	if !strings.Contains(string(mode), "[madvise]") || strings.HasPrefix(string(overcommit), "2") ||
		syscall.Getrlimit(syscall.RLIMIT_AS, &space) != nil || space.Cur != ^uint64(0) {
		return
	}
	// The allocation would otherwise start a collection of its own.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	adviseHeap(growth)
	debug.FreeOSMemory()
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
