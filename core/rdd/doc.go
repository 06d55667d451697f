// Package rdd is the driver's side of the engine: the Context, RDDs and their lineage, transformations and actions.
//
// A transformation only records an immutable operation (operations.go) in a new vertex of the lineage. An action then
// takes these steps:
//
//  1. It resolves each operation that is still pending. That lists input files, settles the partitions, and adds the
//     vertices that a shuffle needs (lineage.go).
//  2. It captures the values of every function, and builds a plan.Node for each vertex (action.go).
//  3. For each of its jobs it has package planner rewrite that plan, runs the jobs that must come first, such as the
//     sample of a sort (prepass.go), and cuts the plan into stages for the scheduler (stages.go).
//
// What changes in a vertex, such as its cache, shuffle and checkpoint, is guarded by the context's lineage mutex, which
// is never held during I/O or a job. Once any output of a vertex is stored, it and all that it comes from keep their
// captured values, so that every partition is computed from the same ones (pin.go).
//
// The API is untyped. Elements are described by a *batch.Type, users' functions are kernel.Functions, and values come
// and go as a batch.Slice, which has one element where a single value is meant. A parameter named result is the type
// of the new RDD's elements, such as a whole Pair. A parameter n ...int is an optional number of partitions. What is
// passed in is copied, and what comes back belongs to the caller. Errors are written for users; when a task fails,
// errors.As finds a *scheduler.JobError and, if a user's function was the cause, a *kernel.Failure.
package rdd
