package rdd_test

import (
	"context"
	"fmt"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// compiled is a kernel.Function made of ordinary Go, in place of what interp makes of users' text.
type compiled struct {
	access [2]kernel.Access
	// capture fixes the function's variables; what it returns is called once for each kernel.
	capture func() func(kernel.Task) *loops
}

type closure struct {
	access [2]kernel.Access
	open   func(kernel.Task) *loops
}

func (f *compiled) Capture(*kernel.Snapshot, kernel.Kind) (kernel.Closure, error) {
	return &closure{f.access, f.capture()}, nil
}

func (c *closure) Open(_ context.Context, task kernel.Task) (kernel.Kernel, error) {
	return c.open(task), nil
}

func (c *closure) Access(i int) kernel.Access { return c.access[i] }

func (c *closure) Uses() []kernel.Use { return nil }

func (f *compiled) with(access ...kernel.Access) *compiled {
	copy(f.access[:], access)
	return f
}

func perTask(open func(kernel.Task) *loops) *compiled {
	return capturing(func() func(kernel.Task) *loops { return open })
}

func capturing(capture func() func(kernel.Task) *loops) *compiled {
	return &compiled{[2]kernel.Access{kernel.Writes, kernel.Writes}, capture}
}

func plain(l *loops) *compiled { return perTask(func(kernel.Task) *loops { return l }) }

type loops struct {
	mapper    func(in, out batch.Slice)
	filter    func(in, out batch.Slice) int
	flatMap   func(in, out batch.Slice, counts []int32, limit int) (batch.Slice, int)
	fold      func(acc, in batch.Slice)
	foldSlots func(acc batch.Slice, slots []int32, in batch.Slice)
	each      func(in batch.Slice)
	zip       func(left, right, out batch.Slice)
}

func blame() {
	if value := recover(); value != nil {
		panic(&kernel.Failure{Cause: fmt.Errorf("%v", value)})
	}
}

func (l *loops) Map(in, out batch.Slice)          { defer blame(); l.mapper(in, out) }
func (l *loops) Filter(in, out batch.Slice) int   { defer blame(); return l.filter(in, out) }
func (l *loops) Fold(acc, in batch.Slice)         { defer blame(); l.fold(acc, in) }
func (l *loops) Each(in batch.Slice)              { defer blame(); l.each(in) }
func (l *loops) Zip(left, right, out batch.Slice) { defer blame(); l.zip(left, right, out) }
func (l *loops) Close()                           {}

func (l *loops) FoldSlots(acc batch.Slice, slots []int32, in batch.Slice) {
	defer blame()
	l.foldSlots(acc, slots, in)
}

func (l *loops) FlatMap(in, out batch.Slice, counts []int32, limit int) (batch.Slice, int) {
	defer blame()
	return l.flatMap(in, out, counts, limit)
}

func mapLoop[T, U any](f func(T) U) *loops {
	return &loops{mapper: func(in, out batch.Slice) {
		results := batch.As[U](out)
		for i, x := range batch.As[T](in) {
			results[i] = f(x)
		}
	}}
}

func filterLoop[T any](f func(T) bool) *loops {
	return &loops{mapper: mapLoop(f).mapper, filter: func(in, out batch.Slice) int {
		kept := batch.As[T](out)[:0]
		for _, x := range batch.As[T](in) {
			if f(x) {
				kept = append(kept, x)
			}
		}
		return len(kept)
	}}
}

func flatMapLoop[T, U any](f func(T) []U) *loops {
	return &loops{flatMap: func(in, out batch.Slice, counts []int32, limit int) (batch.Slice, int) {
		all := batch.As[U](batch.Slice{Data: out.Data, Len: out.Cap})[:out.Len]
		for i, x := range batch.As[T](in) {
			made := f(x)
			all, counts[i] = append(all, made...), int32(len(made))
			if len(all) >= limit {
				return batch.Of(all), i + 1
			}
		}
		return batch.Of(all), in.Len
	}}
}

func foldLoop[A, T any](f func(A, T) A) *loops {
	return &loops{
		fold: func(acc, in batch.Slice) {
			a := batch.As[A](acc)[0]
			for _, x := range batch.As[T](in) {
				a = f(a, x)
			}
			batch.As[A](acc)[0] = a
		},
		foldSlots: func(acc batch.Slice, slots []int32, in batch.Slice) {
			accs := batch.As[A](acc)
			for i, x := range batch.As[T](in) {
				if slot := slots[i]; slot >= 0 {
					accs[slot] = f(accs[slot], x)
				}
			}
		},
	}
}

func eachLoop[T any](f func(T)) *loops {
	return &loops{each: func(in batch.Slice) {
		for _, x := range batch.As[T](in) {
			f(x)
		}
	}}
}

func zipLoop[T, U, V any](f func(T, U) V) *loops {
	return &loops{zip: func(left, right, out batch.Slice) {
		for i, x := range batch.As[T](left) {
			batch.As[V](out)[i] = f(x, batch.As[U](right)[i])
		}
	}}
}
