package main

import "fmt"

func double[T int | string](x T) T { return x + x }

type Step func(string) string

func main() {
	steps := []func(int) int{double}
	byName := map[string]Step{"double": double}
	converted := Step(double)
	pipe := make(chan func(int) int, 1)
	pipe <- double
	fmt.Println(steps[0](2), byName["double"]("a"), converted("b"), (<-pipe)(4))
}
