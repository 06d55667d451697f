// A multiple assignment that panics midway leaves what the compiler's does.
package main

import "fmt"

type node struct {
	value int
	next  *node
}

type boxed struct{ *node }

var (
	global int
	m      map[string]int
	p      *node
)

func named(zero int) (a, b int) {
	defer func() { recover() }()
	a, b = 1, 2/zero
	return a, b
}

func rotate[A ~[2]int](a A) (b A) {
	a[0], b = 9, a
	return b
}

func main() {
	for _, step := range []func(s []int, zero int){
		func(s []int, zero int) { m["a"], global = s[5], 1 },
		func(s []int, zero int) { global, m["a"] = 1, s[5] },
		func(s []int, zero int) { m["a"], global = s[5], s[6] },
		func(s []int, zero int) { m["a"], m["b"] = 1, 2/zero },
		func(s []int, zero int) { p.value, global = 7, 2/zero },
		func(s []int, zero int) { p.value, global = 7, 2/global },
		func(s []int, zero int) { zero, m["a"] = 1, s[5] },
		func(s []int, zero int) { zero, m["a"] = 1, s[5+zero] },
		func(s []int, zero int) { m["a"], p.next.value = p.next.value, 1 },
		func(s []int, zero int) { m["a"], global = len(m), len(s[:9]) },
		func(s []int, zero int) { s[3+zero], s[4] = s[4], s[3+zero] },
		func(s []int, zero int) { var none map[int]int; none[0], global = s[5], 1 },
		func(s []int, zero int) { p, p.value, global = &node{}, 5, p.value },
		func(s []int, zero int) { q := &zero; *q, global = 4, zero },
		func(s []int, zero int) { a := [2]int{1, 2}; t := a[:]; t[0], global = 4, [2]int(a)[0] },
		func(s []int, zero int) { var a [2]int; s[0], a = 4, [2]int(s); global = a[0] },
		func(s []int, zero int) { b := boxed{p}; b.node, b.value = &node{}, 8 },
		func(s []int, zero int) { global, p.value = named(zero) },
		func(s []int, zero int) { global = rotate([2]int{1, 2})[0] },
	} {
		global, m, p = 0, map[string]int{}, &node{value: 3}
		func() {
			defer func() { fmt.Println(global, m, p.value, recover()) }()
			step([]int{1, 2}, 0)
		}()
	}
}
