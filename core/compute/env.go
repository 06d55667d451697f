package compute

import (
	"io"
	"sync"

	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/shuffle"
	"github.com/ferro/ferro/core/storage"
)

// Env is Spark's SparkEnv: the services that the tasks of one executor share. The driver has one too.
type Env struct {
	Memory  *memory.Manager
	Store   *storage.Store
	Outputs *shuffle.Outputs // where map tasks put their output
	Fetcher shuffle.Fetcher  // where reducers get theirs
	Peers   Peers            // nil under a local master
	Files   *files.System
	Log     *event.Logger

	// Stdout and Stderr get what tasks print, in whole lines and one call at a time.
	Stdout, Stderr io.Writer
	// OutputOf returns what takes their place for a job that has an OutputProperty, or nil.
	OutputOf func(route string) Output
	// Guard, if set, wraps calls that may run users' methods, such as String and MarshalText.
	Guard func(task kernel.Task, call func())
	// IsMarking, if set, reports whether the garbage collector is in its mark phase. Tasks then make way for it.
	IsMarking func() bool
	// MeasuresCPU has each task fill in its CPUTime.
	MeasuresCPU bool
	// MaxInlineShuffle is how many bytes of a shuffle may travel in its map statuses, in equal shares for its map tasks.
	MaxInlineShuffle int64

	printing sync.Mutex
	naps     napRation
}
