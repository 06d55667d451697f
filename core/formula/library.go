package formula

import (
	"maps"
	"math"
	"sync"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/scalar"
)

// Function is a library function or an operator that a formula can call. It cannot panic.
type Function struct {
	Parameters []kernel.Primitive
	Result     kernel.Primitive
	allocates  bool

	run   loop
	start func() loop // A function that remembers results has this in place of run. Each goroutine calls it once.
}

// loop fills the results of the rows that have a 1 in wanted, and may fill others too. It ignores the arguments that
// its function has no parameter for.
type loop func(results, x, y, z batch.Column, wanted []uint8)

// open returns f's loop for one goroutine.
func (f *Function) open() loop {
	if f.start != nil {
		return f.start()
	}
	return f.run
}

// Library returns a function by the name that package types gives it, or nil. The methods of the API go by names such
// as Date.Year, and an operator by an expression of types, such as "int & int". A function with several results is
// listed once for each, as in "strings.Cut 0". In place of an error it gives whether there is one.
//
// Where Go would panic, the function gives a zero value. For an index, another whose name ends in " panics" reports
// when that is.
func Library(name string) *Function { return library()[name] }

type functions = map[string]*Function

var library = sync.OnceValue(func() functions {
	all := numberFunctions()
	addConversions[int8](all)
	addConversions[int16](all)
	addConversions[int32](all)
	addConversions[uint8](all)
	addConversions[uint16](all)
	addConversions[uint32](all)
	maps.Copy(all, timeFunctions())
	maps.Copy(all, textFunctions())
	return all
})

// addConversions adds those between an int and a narrow integer, such as "int(int8)" and "int8(int)".
func addConversions[T number](all functions) {
	name := batch.For[T]().String()
	all["int("+name+")"], all[name+"(int)"] = conversion[int64, T](), conversion[T, int64]()
}

// conversion converts every row, which is quicker than asking which are wanted.
func conversion[To, From number]() *Function {
	run := func(results, x, _, _ batch.Column, _ []uint8) { convert[To, From](results, x) }
	return direct(run, primitiveFor[To](), primitiveFor[From]())
}

func numberFunctions() functions {
	return functions{
		"math.Abs": unary(math.Abs), "math.Ceil": unary(math.Ceil), "math.Floor": unary(math.Floor),
		"math.Round": unary(math.Round), "math.Trunc": unary(math.Trunc), "math.Sqrt": unary(math.Sqrt),
		"math.Exp": unary(math.Exp), "math.Log": unary(math.Log), "math.Log2": unary(math.Log2),
		"math.Log10": unary(math.Log10), "math.IsNaN": unary(math.IsNaN), "math.Pow": binary(math.Pow),
		"math.Mod": binary(math.Mod), "math.Min": binary(math.Min), "math.Max": binary(math.Max),
		"math.Sin": unary(math.Sin), "math.Cos": unary(math.Cos), "math.Asin": unary(math.Asin),
		"math.Atan2": binary(math.Atan2), "math.Hypot": binary(math.Hypot), "math.Log1p": unary(math.Log1p),

		"float64(float32)": conversion[float64, float32](),

		"int & int":  binary(func(a, b int) int { return a & b }),
		"int | int":  binary(func(a, b int) int { return a | b }),
		"int ^ int":  binary(func(a, b int) int { return a ^ b }),
		"int << int": binary(func(a, b int) int { return a << uint(b) }),
		"int >> int": binary(func(a, b int) int { return a >> uint(b) }),
		"int / int":  binary(quotient),
		"int % int":  binary(remainder),

		"len(slice)": direct(lengths, kernel.Int, kernel.Slice),

		"Decimal.Float64": unary(scalar.Decimal.Float64), "Decimal.Cmp": binary(scalar.Decimal.Cmp),
	}
}

func quotient(a, b int) int {
	if b == 0 {
		return 0
	}
	return a / b
}

func remainder(a, b int) int {
	if b == 0 {
		return 0
	}
	return a % b
}

func first[A, B any](a A, _ B) A  { return a }
func second[A, B any](_ A, b B) B { return b }

// direct makes a function from its loop. The quickest have loops of their own, which spares them a call for each row.
func direct(run loop, result kernel.Primitive, parameters ...kernel.Primitive) *Function {
	return &Function{Parameters: parameters, Result: result, run: run}
}

// lengths serves slices too, which begin as strings do.
func lengths(results, x, _, _ batch.Column, _ []uint8) {
	for i := range x.Len {
		*at[int](results, i) = len(*at[string](x, i))
	}
}

func unary[X, Result any](f func(X) Result) *Function {
	run := func(results, x, _, _ batch.Column, wanted []uint8) {
		for i, isWanted := range wanted {
			if isWanted != 0 {
				*at[Result](results, i) = f(*at[X](x, i))
			}
		}
	}
	return direct(run, primitiveFor[Result](), primitiveFor[X]())
}

func binary[X, Y, Result any](f func(X, Y) Result) *Function {
	run := func(results, x, y, _ batch.Column, wanted []uint8) {
		for i, isWanted := range wanted {
			if isWanted != 0 {
				*at[Result](results, i) = f(*at[X](x, i), *at[Y](y, i))
			}
		}
	}
	return direct(run, primitiveFor[Result](), primitiveFor[X](), primitiveFor[Y]())
}

func ternary[X, Y, Z, Result any](f func(X, Y, Z) Result) *Function {
	run := func(results, x, y, z batch.Column, wanted []uint8) {
		for i, isWanted := range wanted {
			if isWanted != 0 {
				*at[Result](results, i) = f(*at[X](x, i), *at[Y](y, i), *at[Z](z, i))
			}
		}
	}
	return direct(run, primitiveFor[Result](), primitiveFor[X](), primitiveFor[Y](), primitiveFor[Z]())
}

// allocating marks a function that makes a string. Compiled code can often join several such calls, or spare the heap.
func allocating(f *Function) *Function {
	f.allocates = true
	return f
}

func primitiveFor[T any]() kernel.Primitive {
	p, ok := kernel.PrimitiveOf(batch.For[T]())
	if !ok {
		panic("no step can give a " + batch.For[T]().String())
	}
	return p
}
