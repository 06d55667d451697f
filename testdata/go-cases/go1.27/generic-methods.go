package main

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

type List[T any] []T

func (l List[T]) Map[U any](f func(T) U) List[U] {
	var out List[U]
	for _, x := range l {
		out = append(out, f(x))
	}
	return out
}

func (l List[E]) SortBy[K cmp.Ordered](key func(E) K) List[E] {
	return slices.SortedFunc(slices.Values(l), func(a, b E) int { return cmp.Compare(key(a), key(b)) })
}

func (l List[_]) Len() int { return len(l) }

func (List[_]) Blank[_, U any]() (zero U) { return zero }

func (l List[T]) Zip[U any](other List[U]) any {
	type pair struct {
		a T
		b U
	}
	return pair{l[0], other[0]}
}

type Log struct{ lines []string }

func (l *Log) Add[T any](values ...T) {
	each := func(v T) { l.lines = append(l.lines, fmt.Sprintf("%T:%v", v, v)) }
	for _, v := range values {
		each(v)
	}
}

func (l Log) Count[N int | float64]() N { return N(len(l.lines)) / 2 }

func (l *Log) Rescue[T any](note T) {
	if problem := recover(); problem != nil {
		l.Add(func() string { return fmt.Sprint(note, problem) }())
	}
}

func (l *Log) Send[T any](done chan<- T, v T) { func() { done <- v }() }

func (l Log) String() string { return strings.Join(l.lines, " ") }

type Audit struct {
	*Log
	Name string
}

func twice[T any](l List[T]) List[[2]T] { return l.Map(func(x T) [2]T { return [2]T{x, x} }) }

func two() (int, int) { return 1, 2 }

func main() {
	numbers := List[int]{3, 10, 2}
	fmt.Printf("%T %[1]q\n", numbers.Map(strconv.Itoa).SortBy(strings.ToLower))
	fmt.Println(numbers.Map[float64](func(n int) float64 { return float64(n) / 2 }), twice(numbers))
	fmt.Println(numbers.Blank[int, bool](), numbers.Zip(List[string]{"s"}))

	// A method value binds its receiver at once.
	bound := numbers.Map[string]
	var inferred func(func(int) bool) List[bool] = numbers.Map
	numbers = nil
	fmt.Println(bound(strconv.Itoa), inferred(func(n int) bool { return n > 2 }))

	expression := List[int].Map[string]
	fmt.Println(expression(List[int]{7}, strconv.Itoa), List[int].Map(List[int]{8}, strconv.Itoa))

	var log Log
	log.Add(1, 2)
	log.Add([]string{"a"}...)
	log.Add(two())
	(*Log).Add(&log, 2.5)
	audit := Audit{&log, "audit"}
	audit.Add('x')
	add := audit.Add[bool]
	add(true)
	Audit.Add[uint8](audit, 9)
	func() {
		defer log.Rescue("rescued ")
		panic("boom")
	}()
	done := make(chan string)
	go log.Send(done, "sent")
	fmt.Println(<-done, log, log.Count[int](), audit.Count[float64]())

	// Generic methods are in no method set at run time.
	fmt.Println(reflect.TypeOf(numbers).NumMethod(), reflect.TypeOf(&log).NumMethod(), reflect.TypeOf(audit).NumMethod())
	_, sized := any(numbers).(interface{ Len() int })
	_, adds := any(&log).(interface{ Add(...int) })
	fmt.Println(sized, adds)
}
