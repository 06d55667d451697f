package rdd

import (
	"context"
	"strconv"

	"github.com/ferro/ferro/core/compute"
)

type outputKey struct{}

// WithOutput returns a context whose actions' tasks print to output. A notebook has one for each cell.
func WithOutput(ctx context.Context, output compute.Output) context.Context {
	return context.WithValue(ctx, outputKey{}, output)
}

// OutputOf returns what WithOutput has set, or nil.
func OutputOf(ctx context.Context) compute.Output {
	output, _ := ctx.Value(outputKey{}).(compute.Output)
	return output
}

// routeOutput sends what the action's tasks print to the output of its context, until stop is called.
func (a *action) routeOutput() (stop func()) {
	output := OutputOf(a.ctx)
	if output == nil {
		return func() {}
	}
	route := strconv.FormatInt(a.id, 10)
	a.properties = with(a.properties, compute.OutputProperty, route)
	a.sc.outputs.Store(route, output)
	return func() { a.sc.outputs.Delete(route) }
}

// routedOutput returns nil once the route's action has ended.
func (sc *Context) routedOutput(route string) compute.Output {
	stored, _ := sc.outputs.Load(route)
	output, _ := stored.(compute.Output)
	return output
}
