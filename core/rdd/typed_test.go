package rdd_test

import (
	"context"
	"io"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/rdd"
)

// This file is a typed front for the untyped API, so that tests read like scripts.

type Pair[K, V any] struct {
	Key   K `ferro:"pair"`
	Value V
}

type Option[T any] struct {
	Value T `ferro:"option"`
	OK    bool
}

func kv[K, V any](k K, v V) Pair[K, V] { return Pair[K, V]{k, v} }

type data[T any] struct{ *rdd.RDD }

var (
	here = rdd.CallSite{Operation: "Test", File: "test.ferro", Line: 1}
	bg   = context.Background()
)

// start takes settings as keys and values in turn.
func start(t testing.TB, settings ...string) *rdd.Context {
	sc := newContext(rdd.Options{Stderr: io.Discard}, append([]string{"spark.local.dir", t.TempDir()}, settings...)...)
	t.Cleanup(func() { check(sc.Stop()) })
	return sc
}

func newContext(options rdd.Options, settings ...string) *rdd.Context {
	values := map[string]string{"spark.master": "local[2]"}
	for i := 0; i < len(settings); i += 2 {
		values[settings[i]] = settings[i+1]
	}
	return must(rdd.NewContext(must(conf.FromMap(values)), options))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if reflect.DeepEqual(got, want) {
		return
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.EquateNaNs()); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func typed[T any](r *rdd.RDD, err error) data[T] { return data[T]{must(r, err)} }

func elements[T any](s batch.Slice, err error) []T { return batch.As[T](must(s, err)) }

func value[T any](one batch.Slice, err error) T { return elements[T](one, err)[0] }

func one[T any](x T) batch.Slice { return batch.Of([]T{x}) }

func (d data[T]) collect() []T    { return elements[T](d.Collect(bg, here)) }
func (d data[T]) count() int      { return must(d.Count(bg, here)) }
func (d data[T]) cache() data[T]  { return typed[T](d.Cache()) }
func (d data[T]) partitions() int { return must(d.GetNumPartitions(bg)) }

func (d data[T]) filter(f func(T) bool) data[T] {
	return typed[T](d.Filter(here, plain(filterLoop(f))))
}

func (d data[T]) reduce(f func(T, T) T) T { return value[T](d.Reduce(bg, here, plain(foldLoop(f)))) }

func glom[T any](d data[T]) [][]T { return typed[[]T](d.Glom(here, batch.For[[]T]())).collect() }

func parallelize[T any](sc *rdd.Context, items []T, n ...int) data[T] {
	return typed[T](sc.Parallelize(here, batch.For[T](), batch.Of(items), n...))
}

func numbers(sc *rdd.Context, start, end int, n ...int) data[int] {
	return typed[int](sc.Range(here, start, end, n...))
}

func mapWith[U, T any](d data[T], f *compiled) data[U] {
	return typed[U](d.Map(here, f, batch.For[U]()))
}

func mapped[T, U any](d data[T], f func(T) U) data[U] { return mapWith[U](d, plain(mapLoop(f))) }

func flatMap[T, U any](d data[T], f func(T) []U) data[U] {
	return typed[U](d.FlatMap(here, plain(flatMapLoop(f)), batch.For[U]()))
}

func keyBy[T, K any](d data[T], f func(T) K) data[Pair[K, T]] {
	return typed[Pair[K, T]](d.KeyBy(here, plain(mapLoop(f)), batch.For[Pair[K, T]]()))
}

func mapValues[K, V, W any](d data[Pair[K, V]], f func(V) W) data[Pair[K, W]] {
	return typed[Pair[K, W]](d.MapValues(here, plain(mapLoop(f)), batch.For[Pair[K, W]]()))
}

func values[K, V any](d data[Pair[K, V]]) data[V] { return typed[V](d.Values(here)) }

func reduceByKey[K, V any](d data[Pair[K, V]], f func(V, V) V, n ...int) data[Pair[K, V]] {
	return typed[Pair[K, V]](d.ReduceByKey(here, plain(foldLoop(f)), n...))
}

func aggregateByKey[K, V, A any](
	d data[Pair[K, V]], zero A, add func(A, V) A, merge func(A, A) A, n ...int,
) data[Pair[K, A]] {
	return typed[Pair[K, A]](d.AggregateByKey(here, one(zero), plain(foldLoop(add)),
		plain(foldLoop(merge)), batch.For[Pair[K, A]](), n...))
}

func groupByKey[K, V any](d data[Pair[K, V]], n ...int) data[Pair[K, []V]] {
	return typed[Pair[K, []V]](d.GroupByKey(here, batch.For[Pair[K, []V]](), n...))
}

func join[K, V, W any](d data[Pair[K, V]], other data[Pair[K, W]], n ...int) data[Pair[K, Pair[V, W]]] {
	return typed[Pair[K, Pair[V, W]]](d.Join(here, other.RDD, batch.For[Pair[K, Pair[V, W]]](), n...))
}

func plus[T int | float64](a, b T) T { return a + b }
