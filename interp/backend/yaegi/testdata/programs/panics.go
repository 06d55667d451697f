// Run-time errors have Go's types and texts, and defer and recover keep Go's rules.
package main

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

func try(f func()) {
	defer func() {
		r := recover()
		fmt.Printf("%T: %v\n", r, r)
	}()
	f()
}

type T struct{ a, b int }

func (t T) Value() {}

func (t T) Catch(label string, x float64, big [3]int) { fmt.Println(label, x, big, t, recover()) }

type Catcher interface {
	Catch(string, float64, [3]int)
}

var handler = func(name string) { fmt.Println(name, recover()) }

var nilReceiver interface{ Value() } = (*T)(nil)

func indirect() any { return recover() }

func named() (n int, err error) {
	defer func() { n *= 2 }()
	defer func() { err = fmt.Errorf("%v", recover()) }()
	defer panic("second")
	n = 4
	panic("first")
}

func inLoop(fail bool) (n int) {
	for i := range slices.Values([]int{1, 2}) {
		defer func() { n = n*10 + i; fmt.Println(recover()) }()
	}
	if fail {
		panic("after the loop")
	}
	return 7
}

func sign(x float64, p struct{ y float32 }) bool {
	return math.Signbit(x) && math.Signbit(float64(p.y))
}

func mistakes() {
	s, array, text := make([]int, 2, 4), [3]int{}, "abc"
	zero, five, minus, huge := 0, 5, -1, uint64(math.MaxUint64)
	var p *T
	var m map[any]int
	var e error
	var f func(int8)
	var c chan int
	for _, mistake := range []func(){
		func() { _ = s[five] }, func() { s[minus] = 1 }, func() { _ = array[huge] }, func() { _ = text[five] },
		func() { _ = s[:five] }, func() { _ = s[five:] }, func() { _ = s[minus:] }, func() { _ = s[:1:five] }, func() { _ = s[:five:4] },
		func() { _ = array[:five] }, func() { _ = array[:1:five] }, func() { _ = text[five:] }, func() { _ = [3]int(s) },
		func() { _ = five / zero }, func() { _ = five % zero }, func() { _ = five << minus },
		func() { p.b++ }, func() { _ = &p.b }, func() { f(1) }, func() { _ = e.Error() }, func() { _ = e.Error },
		func() { m[1] = 1 }, func() { _ = m[s] }, func() { _ = any(s) == any(s) }, func() { close(c) },
		func() { c = make(chan int); close(c); c <- 1 }, func() { c = make(chan int, minus) },
		func() { s = make([]int, minus) }, func() { s = make([]int, five, 2) }, func() { s = make([]int, 1, math.MaxInt-zero) },
		func() { _ = any(five).(string) }, func() { _ = any(T{}).(error) }, func() { _ = e.(fmt.Stringer) }, func() { _ = any(e).(T) },
		func() { _ = errors.New("").(*runtime.TypeAssertionError) }, func() { nilReceiver.Value() },
		// The text of this error depends on the release, so only its type is printed.
		func() { defer func() { panic(fmt.Sprintf("%T", recover())) }(); panic(nil) },
		func() { panic(T{1, 2}) }, func() { _ = strings.Repeat(text, minus) },
		func() { _ = unsafe.Slice(&five, minus) }, func() { _ = unsafe.Slice(p, five) },
		func() {
			for range func(yield func() bool) { yield(); yield() } {
				break
			}
		},
	} {
		try(mistake)
	}
}

func main() {
	mistakes()
	try(func() { defer handler("variable"); panic(1) })
	try(func() { defer T{1, 2}.Catch("method", 1.5, [3]int{7, 8, 9}); panic(2) })
	try(func() { defer Catcher(&T{3, 4}).Catch("interface", 2.5, [3]int{}); panic(3) })
	try(func() { bound := T{}.Catch; defer bound("bound", 0, [3]int{}); panic(4) })
	try(func() { bound := Catcher(T{}).Catch; defer bound("bound interface", 0, [3]int{}); panic(5) })
	try(func() { defer struct{ Catcher }{T{}}.Catch("embedded", 0, [3]int{}); panic(6) })
	try(func() { defer Catcher(struct{ Catcher }{T{}}).Catch("promoted", 0, [3]int{}); panic(7) })
	try(func() { defer func() { fmt.Println(indirect()) }(); panic(8) })
	fmt.Println(named())
	fmt.Println(inLoop(false), inLoop(true))
	negative := math.Copysign(0, -1)
	fmt.Println(sign(negative, struct{ y float32 }{float32(negative)}))

	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { fmt.Println("exiting", recover()) }()
		func() {
			defer fmt.Println("inner")
			runtime.Goexit()
		}()
		fmt.Println("not reached")
	}()
	<-done
}
