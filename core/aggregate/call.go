package aggregate

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/kernel"
)

// Func names an aggregate function.
type Func string

// The functions. All but Top are those of the same names in the API's package agg.
const (
	Count               Func = "Count"
	CountIf             Func = "CountIf"
	CountDistinct       Func = "CountDistinct"
	ApproxCountDistinct Func = "ApproxCountDistinct"
	Sum                 Func = "Sum"
	Min                 Func = "Min"
	Max                 Func = "Max"
	First               Func = "First"
	MinBy               Func = "MinBy"
	MaxBy               Func = "MaxBy"
	Mean                Func = "Mean"
	Stdev               Func = "Stdev"
	SampleStdev         Func = "SampleStdev"
	Corr                Func = "Corr" // It takes its second number as By.
	Median              Func = "Median"
	Quantile            Func = "Quantile"
	ApproxQuantile      Func = "ApproxQuantile"
	List                Func = "List"
	Top                 Func = "Top" // It gives the N values of X with the largest By, largest first.
)

// Call is a function with the places of its arguments in a row, and of its result in a row of results.
type Call struct {
	Func  Func
	Name  string      // Errors name the call by this.
	X, By batch.Field // The Type is nil for an argument that the function does not take.
	// Present has the offsets of bools in the row. A row in which one is false is skipped.
	Present []uintptr
	Q       float64 // The quantile, from 0 to 1.
	N       int
	// Packing, which the planner may set, has the call keep only some fields of X. The others are empty in its result.
	Packing *kernel.Packing

	Result batch.Field
	// ResultOK, if its Type is set, is a bool that is false when too few rows were left to give a result.
	ResultOK batch.Field
}

// SkippingNone returns c with each argument that is an Option replaced by its value, and with the rows skipped in
// which one is None. If it has such an argument and its result is an Option, that is None for want of rows.
func (c Call) SkippingNone() Call {
	for _, argument := range []*batch.Field{&c.X, &c.By} {
		if argument.Type != nil && argument.OK != nil {
			c.Present = append(c.Present[:len(c.Present):len(c.Present)], argument.Offset+argument.OK.Offset)
			*argument = argument.Then(argument.Value)
		}
	}
	if len(c.Present) > 0 && c.Result.OK != nil {
		c.Result, c.ResultOK = c.Result.Then(c.Result.Value), c.Result.Then(c.Result.OK)
	}
	return c
}

// Check reports an argument that the function cannot take.
func (c Call) Check() (err error) {
	switch c.Func {
	case CountDistinct, ApproxCountDistinct, Min, Max:
		err = c.X.CheckKey()
	case MinBy, MaxBy, Top:
		err = c.By.CheckKey()
	case Quantile, ApproxQuantile:
		err = CheckQuantile(c.Q)
	}
	if c.N < 0 {
		err = fmt.Errorf("cannot take %d values", c.N)
	}
	return c.explain(err)
}

// CheckQuantile reports a q that is not from 0 to 1.
func CheckQuantile(q float64) error {
	if !(q >= 0 && q <= 1) {
		return fmt.Errorf("a quantile must be from 0 to 1, as in 0.95, but this is %v", q)
	}
	return nil
}

func (c Call) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Name, err)
}

// Request is one agg call of a Summarize, as the type checker hands it on.
type Request struct {
	Func      Func
	Field     string // The field of the summary that the call stands in.
	Arguments []int  // These are indexes of fields in the struct of all arguments.
}

// Calls places requests in a row of arguments and a row of results. Request i has field i of results, and quantiles[i].
func Calls(requests []Request, quantiles []float64, arguments batch.Field, results *batch.Type) (calls []Call) {
	for i, request := range requests {
		call := Call{
			Func: request.Func, Name: fmt.Sprintf("agg.%s in the field %s", request.Func, request.Field),
			Q: quantiles[i], Result: results.Fields()[i],
		}
		for position, index := range request.Arguments {
			place := arguments.Fields()[index]
			if position == 0 {
				call.X = arguments.Then(&place)
			} else {
				call.By = arguments.Then(&place)
			}
		}
		calls = append(calls, call.SkippingNone())
	}
	return calls
}

// at is row i of a column of T.
func at[T any, I int | int32](c batch.Column, i I) *T { return (*T)(c.At(int(i))) }

func fieldAt[T any](p unsafe.Pointer, offset uintptr) *T { return (*T)(unsafe.Add(p, offset)) }

// structOf makes a struct type whose fields have those types, and returns the fields too.
func structOf(types ...reflect.Type) (reflect.Type, []batch.Field) {
	fields := make([]reflect.StructField, len(types))
	for i, t := range types {
		fields[i] = reflect.StructField{Name: fmt.Sprint("Field", i), Type: t}
	}
	whole, placed := reflect.StructOf(fields), make([]batch.Field, len(types))
	for i := range placed {
		placed[i] = batch.FieldOf(whole, i)
	}
	return whole, placed
}
