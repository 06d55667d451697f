package goruntime

import "unsafe" // also for go:linkname

// The runtime copies a goroutine's profiler labels to each goroutine that it starts, and keeps these two
// functions reachable for packages that use the labels as goroutine-local storage.

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(labels unsafe.Pointer)

//go:linkname getLabels runtime/pprof.runtime_getProfLabel
func getLabels() unsafe.Pointer

var ours byte

// Tag attaches a T to goroutines. A process uses one T.
type Tag[T any] struct {
	// To the profiler this is an empty list of labels. Its address tells a Tag from real labels.
	labels []byte
	Value  T
}

// NewTag makes a tag that holds value.
func NewTag[T any](value T) *Tag[T] {
	return &Tag[T]{labels: unsafe.Slice(&ours, 1)[:0], Value: value}
}

// Current returns the running goroutine's tag, or nil.
func Current[T any]() *Tag[T] {
	labels := getLabels()
	if labels == nil || unsafe.SliceData(*(*[]byte)(labels)) != &ours {
		return nil
	}
	return (*Tag[T])(labels)
}

// Set gives the running goroutine, and those that it starts from now on, the tag t, which may be nil.
func Set[T any](t *Tag[T]) { setLabels(unsafe.Pointer(t)) }
