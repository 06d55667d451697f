// Users' types meet the standard library.
package main

import (
	"container/heap"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"sort"
	"strings"
	"sync"
	"text/template"
	"time"
)

type Level int

func (l Level) String() string { return [...]string{"low", "high"}[l] }

func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

type Base struct {
	ID   int `json:"id"`
	note string
}

func (b Base) Describe() string { return fmt.Sprint("base ", b.ID) }

func (b *Base) Rename(s string) { b.note = s }

type Tree struct {
	Base
	Level Level
	When  time.Time `json:"-"`
	Kids  []*Tree   `json:",omitempty"`
	Index map[string]Tree
}

type Pair[K, V any] struct {
	Key   K
	Value V
}

func (p Pair[K, V]) Swap() Pair[V, K] { return Pair[V, K]{p.Value, p.Key} }

type Handler func(int, ...string) (Handler, error)

type Failure struct {
	Code  int
	cause error
}

func (f *Failure) Error() string { return fmt.Sprint("failure ", f.Code) }

func (f *Failure) Unwrap() error { return f.cause }

type Shape interface {
	Area() float64
	name() string
}

type Square float32

func (s Square) Area() float64 { return float64(s * s) }

func (Square) name() string { return "square" }

type Boxed struct{ *Base }

type Queue []int

func (q Queue) Len() int           { return len(q) }
func (q Queue) Less(i, j int) bool { return q[i] < q[j] }
func (q Queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *Queue) Push(x any)        { *q = append(*q, x.(int)) }
func (q *Queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

type Upper struct {
	sync.Mutex
	io.Writer
}

func (u *Upper) Write(p []byte) (int, error) {
	u.Lock()
	defer u.Unlock()
	return u.Writer.Write([]byte(strings.ToUpper(string(p))))
}

type Day time.Time

func main() {
	tree := Tree{Base: Base{1, "n"}, Level: 1, Index: map[string]Tree{"a": {}}}
	fmt.Printf("%v\n%+v\n%#v\n%T %d\n", tree, tree, tree.Base, &tree, []Level{0, 1})
	tree.Kids = []*Tree{{Base: Base{ID: 2}}}
	encoded, err := json.Marshal(map[string]any{"tree": tree})
	fmt.Println(string(encoded), err)
	var decoded Tree
	fmt.Println(json.Unmarshal([]byte(`{"id": 5, "Kids": [{"id": 6}]}`), &decoded), decoded.ID, decoded.Kids[0].Describe())

	fmt.Printf("%T %T %T\n", Pair[string, Pair[Level, *time.Time]]{}.Swap(), Handler(nil), struct {
		Base
		x chan<- int `k:"v"`
	}{})
	fmt.Println(reflect.TypeFor[Handler]().In(1), reflect.TypeFor[Shape]().NumMethod(), reflect.TypeFor[*Tree]().NumMethod())

	wrapped := fmt.Errorf("outer: %w", &Failure{7, io.EOF})
	failure, found := errors.AsType[*Failure](wrapped)
	fmt.Println(wrapped, failure.Code, found, errors.Is(wrapped, io.EOF), error((*Failure)(nil)) == nil)

	for _, v := range []any{Square(1.5), Level(0), Boxed{&tree.Base}, &tree, tree, 3, nil, Day{}} {
		switch v := v.(type) {
		case Shape:
			fmt.Println(v.name(), v.Area(), v == Shape(Square(1.5)))
		case fmt.Stringer:
			fmt.Println("stringer", v)
		case interface{ Rename(string) }:
			v.Rename(tree.note + "!")
			fmt.Println(tree.note)
		default:
			fmt.Printf("%T\n", v)
		}
	}

	type sameShape Shape
	fmt.Println(Shape(Square(1)) == sameShape(Square(1)))

	queue := Queue{5, 2, 8}
	heap.Init(&queue)
	heap.Push(&queue, 1)
	fmt.Println(heap.Pop(&queue), heap.Pop(&queue))
	sort.Sort(sort.Reverse(queue))
	fmt.Println(queue, map[Pair[string, int]]Level{{"b", 1}: 1, {"a", 2}: 0})

	out := &Upper{Writer: os.Stdout}
	fmt.Println(template.Must(template.New("").Parse("{{.Describe}} {{.Level}}\n")).Execute(out, tree))
}
