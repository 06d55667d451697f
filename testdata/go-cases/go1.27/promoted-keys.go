package main

import "fmt"

type Point struct{ X, Y int }

type Named struct {
	Point
	name string
}

type Box[T any] struct {
	Named
	Value T
}

func main() {
	calls := 0
	next := func() int { calls++; return calls }
	b := Box[string]{Y: next(), Value: "v", X: next(), name: "box"}
	fmt.Printf("%+v\n", b)
	fmt.Println([]*Named{{X: 1}, {Y: 2, name: "b"}}[1], map[Named]int{{X: 3}: 4})

	// The fields that a literal leaves out are zeroed, though it reads the variable that it is assigned to.
	b = Box[string]{X: b.Y, Y: b.X}
	fmt.Printf("%+v\n", b)
	for i := range 2 {
		n := Named{X: i}
		n.Y++
		fmt.Println(n, struct{ Named }{Y: i})
	}
}
