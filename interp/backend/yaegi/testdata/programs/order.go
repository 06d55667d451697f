// Where the specification leaves the order of evaluation open, the compiler decides.
package main

import "fmt"

var (
	x     int
	flag  bool
	s     []int
	m     map[string][]int
	key   struct{ name string }
	boxed any
)

func reset() { x, flag, s, m, key.name, boxed = 1, false, []int{1, 2, 3}, map[string][]int{}, "old", 1 }

func change() int {
	x, flag, s, key.name, boxed = x+1, true, []int{4, 5, 6, 7}, "new", 2
	return 0
}

func two() (int, int) { return change(), 9 }

func results() (int, int, int) { return x, change(), s[0] }

func main() {
	for _, step := range []func(){
		func() { fmt.Println(x + change()) },
		func() { fmt.Println(x, flag, !flag, x > 1, s[0], len(s), s[1:], key, boxed.(int), change()) },
		func() { x += change(); fmt.Println(x) },
		func() { s[x] = change(); fmt.Println(s) },
		func() { s[x], x = two(); fmt.Println(s, x) },
		func() { s = append(s, change()); fmt.Println(s) },
		func() { m[key.name] = append(m[key.name], change()); fmt.Println(m) },
		func() { m[key.name] = []int{x, change(), x}; fmt.Println(m) },
		func() { fmt.Println(map[int]int{x: change(), 7: x}, &struct{ a, b int }{x, change()}) },
		func() { fmt.Println(results()) },
		func() { fmt.Println(x == 1 && flag, x, flag || change() == 0) },
		func() { fmt.Println(s[x:x+1+change()], s[x+0:2+change()]) },
		func() { var a, b = x, change(); fmt.Println(a, b) },
		func() {
			for i, j := x, change(); i+change() < x && j < 2; j++ {
				fmt.Println(i, j)
			}
		},
		func() {
			switch x + change() {
			case x + change():
				fmt.Println("same")
			default:
				fmt.Println("differs")
			}
		},
		func() { counts := map[[2]int]int{}; counts[[2]int{x}] = change(); fmt.Println(counts) },
		func() { counts := map[bool]int{}; counts[flag], counts[x > 5] = 1, change(); fmt.Println(counts) },
		func() { defer fmt.Println(x, change()) },
	} {
		reset()
		step()
	}
}
